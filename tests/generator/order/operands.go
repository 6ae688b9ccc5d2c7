package main

// One operand a line, after the statements that it needs and "=>". Those that panic have "bad" in them.

const commonOperands = `
g$K
v := value$K(0); local$K = &v => v
v := value$K(0); f := func() int { v = value$K(step()); return 0 }; _ = f => v
v := r$K; local$K = &v.x => v.x
r$K.x
q$K.x
(*p$K)
a$K[0]
a$K[zero]
all$K[g_int]
l$K[0]
m$K[0]
e$K.($T)
(<-c$K)
get$K()
same(q$K).x
same(&r$K).x
l$K[len(l$K)-2]
all$K[g_int+*new(int)]
all$K[g_int+<-closed]
($T)(g$K)
(box$K{x: g$K}).x
([]$T{g$K})[0]
`

var ownOperands = map[string]string{
	"int": `
(g_int + zero)
(-(-g_int))
(g_int / (zero + 1))
(g_int << zero)
int(g_byte)
int(g_float)
int(number(g_int))
int(g_text[0])
len(ramp[:g_int])
(cap(g_chan) - 2)
(len(rampText[:g_int] + "a") - 1)
v := ramp[:0]; f := func() int { v = ramp[:step()]; return 0 }; _ = f => len(v)
min(g_int, 9)
int(real(g_complex))
(*new(g_int))
copy(target[:g_int], ramp)
byInt[g_int]
byInt[q_int.x]
byInt32[int32(g_int)]
byNumber[number(g_int)]
byWide[g_int][0]
byWide[g_int+zero][0]
byByte[g_byte]
byFloat[float64(g_int)]
byByte[byte(g_int)]
byFloat[g_float]
byText[g_text]
byText[string(l_byte)+g_text[2:]]
byText[string(g_bytes)]
byAny[len(string(g_bytes))-8+g_int]
byTexts[[1]string{string(g_bytes)}]
byPair[g_pair]
byPair[*p_pair]
byPair[l_pair[0]]
byPair[a_pair[zero]]
byPair[m_pair[0]]
v := pair{}; local_pair = &v => byPair[v]
byPair[pair{g_int, g_int}]
byOne[[1]int{g_int}]
byRow[g_row]
byPairp[g_pairp]
byAny[g_int]
byAny[g_any]
map[int]int{0: g_int}[0]
(*(*int)(unsafe.Pointer(p_int)))
(*(*int)(unsafe.Add(unsafe.Pointer(p_int), zero)))
e_pairp.(*pair).a
(*badPointer)
badList[0]
(1 / badDivisor)
(zero << badCount)
badAny.(int)
badAny.(*pair).a
byAny[badAny]
len(badList[1:])
`,
	"byte": `
byte(g_int)
`,
	"bool": `
(g_int == 1)
(!(g_int != 1))
(g_text == "\x01\x01\x01\x01\x01\x01\x01\x01")
(string(l_byte) == "\x01\x01")
(g_pair == pair{1, 1})
(*p_pair == pairs[1])
(m_pair[0] == pairs[1])
v := pair{}; local_pair = &v => (v == pairs[1])
(g_row == rows[1])
v := row{}; local_row = &v => (v == rows[1])
(g_any == 1)
(g_any == g_int-g_int+1)
(g_face == pairs[1])
(e_pair == g_pair)
(g_int == 1 && zero == 0)
(zero != 0 || g_bool)
(true && g_bool)
(badAny == badAny)
`,
	"float": `
float64(g_int)
`,
	"complex": `
complex(g_float, 0)
`,
	"text": `
(g_text + "a")
string(l_byte)
string(rune(g_int))
string([]rune{rune(g_int)})
string(label(g_text))
g_text[1:]
unsafe.String(p_byte, 1)
`,
	"bytes": `
[]byte(g_text)
[]byte(g_text + "a")
[]byte{byte([]rune(g_text)[0]), 0}
`,
	"list": `
g_list[:]
g_rowp[:]
[]int{g_int, 0}
[]int{g_int, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17}
append([]int(nil), g_int, 0)
unsafe.Slice(&g_rowp[0], 2)
badList
`,
	"row": `
(row{g_int})
row(g_list)
row(badList)
`,
	"rowp": `
(*row)(g_list)
(&rows[g_int])
(&row{g_int})
badRow
`,
	"pair": `
(pair{g_int, 0})
(*badPair)
`,
	"pairp": `
(&pair{g_int, 0})
(&pairs[g_int])
e_pairp.(*pair)
badPair
`,
	"any": `
any(g_int)
any(int16(g_int))
any(g_byte)
any(g_bool)
any(g_float)
any(g_complex)
any(g_text)
any(g_list)
any(g_pairp)
any(g_pair)
any(*p_pair)
any(l_pair[0])
any(l_pair[zero])
any(all_pair[g_int])
any(q_pair.x)
any(m_pair[0])
any(pair{g_int, 0})
any([1]int{g_int})
any([2]int32{int32(g_int)})
any(float32(g_int))
any(-g_complex * -1)
any(g_text + "a")
any([]int{g_int})
any(struct{ a int }{g_int})
any(g_row)
any(g_face)
v := pair{}; local_pair = &v => any(v)
v := r_pair; local_pair = &v.x => any(v.x)
v := byte(0); local_byte = &v => any(v)
`,
	"face": `
face(g_pair)
face(g_pairp)
e_pair.(face)
face(*p_pair)
face(face(g_pair))
badFace
`,
	"map": `
(map[int]int{0: g_int})
badMap
`,
	"func": `
g_pair.get
g_pairp.get
g_pairp.at
g_face.get
g_row.get
number(g_int).get
badPair.get
badFace.get
badFunc
`,
	"chan": `
make(chan int, g_int+2)
`,
}
