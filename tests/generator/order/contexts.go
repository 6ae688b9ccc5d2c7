package main

// One context a line: the body of a function that gives the version of $X. A line with "=>" is a declaration of
// package variables instead, and then the expression that gives the version.

const commonContexts = `
return use$K(f(), $X, f())
return boxed(f(), $X, f())
return boxes(f(), $X, f())
return see$K([]$T{$X, value$K(f())}[0])
_, x, _ := f(), $X, f(); return see$K(x)
_, sink$K, target[f()] = f(), $X, f(); return see$K(sink$K)
x := make([]$T, 1); x[f()] = $X; return see$K(x[0])
_, x, _ := func() (int, $T, int) { return f(), $X, f() }(); return see$K(x)
return see$K(box$K{f(), $X, f()}.x)
x := map[int]$T{f(): $X, f() + 1: value$K(0)}; return see$K(x[0])
var $Nx = box$K{f(), $X, f()} => see$K($Nx.x)
`

// In append(s, make([]int, f())...) gc, against the spec, drops a call that it can inline; hence f()+zero.
//
// The contexts of int would take any type too. What differs between types shows in those above.
var ownContexts = map[string]string{
	"int": `
return r$K.use(f(), $X, f())
return user$K(r$K).use(f(), $X, f())
return through(use$K)(f(), $X, f())
return func(_, x, _ int) int { return x }(f(), $X, f())
return before$K(f(), $X, f(), f())
return among$K(f(), $X, f())
return use$K(f(), $X, <-channels[0]) + f()
return use$K(0, $X, pick(zero == 0 && yes()))
return use$K(0, $X, map[int]int{0: f()}[0])
return use$K(0, $X, use$K(0, 0, f()))
return [](func(int, int) int){pairs[0].both, pairs[1].both, pairs[2].both}[$X](two())
return $X + func(int, int) int { return 0 }(two())
go tell$K(f(), $X, f()); return <-told
func() { defer tell$K(f(), $X, f()) }(); return <-told
var _, x, _ = f(), $X, f(); return x
var x, y any; x, y = $X, f(); _ = y; return unbox(x)
_, _ = $X, f(); return 0
x, _ := func() (x, y int) { defer func() {}(); return $X, f() }(); return x
x, _ := func() (any, int) { return $X, f() }(); return unbox(x)
return f() + $X + f()
return $X << f()
return pick($X == f()+1)
return pick($X+f() == 1 && yes())
if $X < f()+1 { return 0 }; return 1
for $X < f()+1 { return 0 }; return 1
return ramp[$X+f()]
return ramp[$X:f()+9][0]
return len(ramp[f():$X:f()+9])
return cap(ramp[f():f():$X])
return ramp[$X:f()+9:f()+9][0]
return int(rampText[$X:f()+9][0])
return through(ramp)[$X:][f()]
return 8 - len(target[$X:f()+8])
return [][]int{ramp, ramp[1:], ramp[2:], ramp[3:]}[$X][f()]
return rows[$X][f()]
return byInt[$X] + f()
return byAny[$X] + f()
return max(f(), $X, f())
return len(make([]int, $X, f()+9))
return int(real(complex(float64($X), float64(f()))))
return append([]int(nil), f(), $X, f())[1]
x := []int{}; x = append(x, f(), $X, f()); return x[1]
return append([]int{$X}, make([]int, f()+zero)...)[0]
return len(append(make([]int, f()+zero), make([]int, $X)...)) + f()
return *new($X) + f()
return (&box$K{f(), $X, f()}).x
return box$K{m: f(), x: $X, n: f()}.x
x := box$K{f(), $X, f()}; return x.x
r$K = box$K{f(), $X, f()}; return r$K.x
return [...]int{f(), $X, f()}[1]
return []int{2: f(), 1: $X, 0: f()}[1]
return []int{f(), $X, f(), 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17}[1]
return [][]int{{f()}, {$X}, {f()}}[1][0]
return []*pair{{f(), $X}, {f(), 0}}[0].b
return unbox([]any{f(), $X, f()}[1])
for k := range (map[int]int{$X: f()}) { result = k }; return
for k := range (map[pair]int{{$X, 0}: f()}) { result = k.a }; return
return map[int]int{0: $X, 1: f()}[0]
return map[int]int{zero: $X, 0: 7}[0]
return []int{f(), $X, f(), 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, g_int}[1]
return map[int]pair{0: {$X, f()}}[0].a
target[$X] = f() + mark; return marked()
target[$X] += f() + mark; return marked()
target[$X], zero = mark, f(); return marked()
target[$X], _ = func() (int, int) { return f() + mark, 0 }(); return marked()
target[$X], _ = through(map[int]int{0: mark})[0]; return marked()
target[$X], _ = through[any](mark).(int); return marked()
channels[7] = make(chan int, 1); channels[7] <- mark; target[$X], _ = <-through(channels[7]); return marked()
scratch[$X] = f() + mark; return marked()
scratch[$X] += f() + mark; return marked()
scratch[$X], zero = mark, f(); return marked()
scratch[$X], _ = func() (int, int) { return f() + mark, 0 }(); return marked()
x := map[any]int{}; x[$X] = f(); for k := range x { result = unbox(k) }; return
x := map[int][]int{}; x[$X] = append(x[0], f()); for k := range x { result = k }; return
rows[$X][f()+1] = mark; return marked()
rows[$X][f()+1] += f() + mark; return marked()
pairs[$X].b = f() + mark; return marked()
scratch[f()] = $X; return scratch[0]
through(scratch)[f()] += $X; return scratch[0]
target[f()] += $X; return target[0]
g_int += f() + 0*$X; return g_int
*p_int += f() + $X; return *p_int
for scratch[$X], target[f()] = range []int{0} { }; for k := range scratch { result = k }; return
through(told) <- $X; return <-told
channels[$X] <- f(); return marked()
select { case told <- $X: case through[chan int](nil) <- f(): }; return <-told
select { case channels[$X] <- f(): default: }; return marked()
select { case <-channels[$X]: case <-through[chan int](nil): }; return marked()
told <- mark; select { case target[$X+f()] = <-told: }; return marked()
switch $X { case f(): return 0; case f() + 1: return 1 }; return 2
switch f() + 1 { case $X, f() + 9: return 1 }; return 0
switch x := any($X + f()).(type) { case int: return x }; return 9
for target[f()], result = range l$K[:$X+1] { break }; return
for range rows[$X] { result++ }; return
for range rows[$X+f()] { result++ }; return
for range $X + f() { result++ }; return
for _, x := range [...]int{$X, f()} { return x }; return 9
for _, target[$X+f()] = range []int{mark} { }; return marked()
defer func() { result = unbox(recover()) }(); panic($X + f())
delete(maps[$X], f()); return marked()
var $Nx = use$K(f(), $X, f()) => $Nx
var $Nx = f() + $X + f() => $Nx
var _, $Nx, _ = f(), $X, f() => $Nx
var $Nx = []int{f(), $X, f()} => $Nx[1]
var $Nx = [...]int{2: f(), 1: $X, 0: f()} => $Nx[1]
var $Nx = &box$K{m: f(), x: $X, n: f()} => $Nx.x
var $Nx = [][]int{{f()}, {$X + f()}, {f()}} => $Nx[1][0]
var $Nx any = box$K{f(), $X, f()} => $Nx.(box$K).x
var $Nx = []any{f(), pair{$X, f()}, f()} => unbox($Nx[1])
var $Nx = map[int]pair{f(): {$X, f()}, f() + 1: {}} => $Nx[0].a
var $Nx = any(&pair{$X, f()}) => unbox($Nx)
var $Nx = [1]int(struct{ x [1]int; n int }{[1]int{$X}, f()}.x) => $Nx[0]
var $Nx = struct{ a, b int }(pair{$X, f()}) => $Nx.a
var $Nx = (box$K{f(), $X, f()}).x => $Nx
`,
	"byte": `
return ramp[$X:f()+9][0]
return byByte[$X] + f()
`,
	"bool": `
return pick($X == yes())
return pick($X && yes())
return pick(yes() && $X == yes())
return pick(!$X != yes())
`,
	"text": `
return int(($X + empty())[0])
return int((empty() + $X + empty())[0])
return pick($X > empty()+"\x01")
return int($X[f()])
return int($X[f():][0])
return byText[$X+empty()]
x := map[string]int{}; x[$X] = f(); for k := range x { result = see$K(k) }; return
x := map[string]int{}; x[$X] += f(); for k := range x { result = see$K(k) }; return
x := []string{""}; x[f()] += $X; return see$K(x[0])
switch $X[:1] { case empty() + "\x00": return 0 }; return 1
return int(append([]byte($X), empty()...)[0])
`,
	"bytes": `
return int((string($X) + empty())[0])
return pick(string($X) > empty()+"\x01")
copy($X, empty()+"\x00\x63"); return marked()
`,
	"list": `
return $X[f()]
return $X[f():][0]
return $X[:f()+1:f()+1][0]
return *(&$X[f()])
$X[1] = f() + mark; return marked()
$X[f()+1] = f() + mark; return marked()
$X[1] += f() + mark; return marked()
$X[1], zero = mark, f(); return marked()
$X[1], _ = func() (int, int) { return f() + mark, 0 }(); return marked()
return append($X, f())[0]
return append($X, through(ramp)...)[0]
return append($X, make([]int, f()+zero)...)[0]
copy($X, []int{f(), mark}); return marked()
return among_int(f(), $X...)
for _, x := range $X { f(); result = x; break }; return
`,
	"row": `
return $X[f()]
return $X.get(f())
return pick($X == rows[f()+1])
for i, x := range $X { if i == 0 { f() } else { return x } }; return 9
switch $X { case rows[f()]: return 0 }; return 1
x := map[row]int{}; x[$X] = f(); for k := range x { result = k[0] }; return
x := make(chan row, 1); through(x) <- $X; return see$K(<-x)
return append([]row(nil), $X, next$K())[0][0]
`,
	"rowp": `
return $X[f()]
return $X[f():][0]
return $X.get(f())
return $X.at(f())
$X[1] = f() + mark; return marked()
$X[f()+1] += f() + mark; return marked()
*$X = row{f(), mark}; return marked()
return len($X) + f() - 8
`,
	"pair": `
return $X.get(f())
return $X.both(two())
return face($X).get(f())
return getter(face($X)).get(f())
func() { defer any($X).(pair).tell(f()) }(); return <-told
return pair.get($X, f())
return $X.a + f()
return pick($X == pairs[f()+1])
return pick(any($X) == any(pairs[f()+1]))
return pick($X == through[any](pairs[1]))
return byPair[$X] + f()
go $X.tell(f()); return <-told
func() { defer $X.tell(f()) }(); return <-told
x := map[pair]int{}; x[$X] = f(); for k := range x { result = k.a }; return
x := map[pair]int{}; x[$X] += f(); for k := range x { result = k.a }; return
x := map[pair]int{}; x[$X], _ = 0, f(); for k := range x { result = k.a }; return
x := map[pair]int{}; x[$X], _ = two(); for k := range x { result = k.a }; return
x := map[any]int{}; x[$X] = f(); for k := range x { result = unbox(k) }; return
for k := range (map[pair]int{$X: f()}) { result = k.a }; return
x := make(chan any, 1); through(x) <- $X; return unbox(<-x)
var x any; x, _ = $X, f(); return unbox(x)
x, _ := func() (face, int) { return $X, f() }(); return x.get(0)
return unbox(append([]any(nil), $X, f())[0])
return unbox([]any{$X, f()}[0])
return unbox(struct{ x any; n int }{$X, f()}.x)
for k := range (map[any]int{$X: f()}) { result = unbox(k) }; return
`,
	"pairp": `
return $X.get(f())
return $X.at(f())
return $X.both(two())
return (outer{$X}).at(f())
return $X.a + f()
$X.b = f() + mark; return marked()
$X.b += f() + mark; return marked()
$X.b, zero = mark, f(); return marked()
$X.b, _ = func() (int, int) { return f() + mark, 0 }(); return marked()
*$X = pair{f(), mark}; return marked()
func() { defer $X.tell(f()) }(); return <-told
`,
	"any": `
return pick($X == through[any](1))
switch $X { case f(): return 0 }; return 1
return unbox(map[int]any{0: $X}[f()])
`,
	"face": `
return $X.get(f())
return $X.both(two())
return getter($X).get(f())
return wrapper{$X}.get(f())
return $X.(pair).a + f()
return $X.(getter).get(f())
func() { defer $X.get(f()) }(); return 0
`,
	"map": `
return $X[f()]
x, _ := $X[f()]; return x
$X[1] = f() + mark; return marked()
$X[f()+1] += f() + mark; return marked()
$X[1], zero = mark, f(); return marked()
$X[1], _ = func() (int, int) { return f() + mark, 0 }(); return marked()
delete($X, f()); return marked()
`,
	"func": `
return $X(f())
return $X(0) + f()
func() { defer $X(f()) }(); return 0
`,
	"chan": `
$X <- f(); return marked()
select { case $X <- f(): default: }; return marked()
select { case $X <- f(): case <-through[chan int](nil): }; return marked()
`,
}
