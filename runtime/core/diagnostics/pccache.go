// Each thread remembers what it has decoded of the function table, for programs that log their callers over and over.

//goral:compact

package runtime

type pcFacts struct {
	pc    uintptr
	fn    funcInfo
	depth uintptr

	hasSource bool // The rest is filled in.
	pos, call position
	source    sourceFunc
}

// Each PC has two places, of which the first holds the entry made last.
type pcCache [128][2]pcFacts

// factsOf needs the thread to be acquired. A signal handler may have interrupted a use of the cache, and gets the spare.
func (mp *m) factsOf(pc uintptr) *pcFacts {
	places := &mp.pcs[uint32(pc)*0x9e3779b1>>25]
	facts := &places[0]
	switch {
	case getg() == &mp.gsignal:
		facts = &mp.sparePC
	case facts.pc == pc:
		return facts
	case places[1].pc == pc:
		return &places[1]
	default:
		places[1] = *facts
	}
	*facts = pcFacts{pc: pc, fn: findFunc(pc)}
	if facts.fn.entry != 0 {
		facts.depth, _ = facts.fn.depthAt(pc)
	}
	return facts
}

func frameAt(pc uintptr) (fn funcInfo, depth uintptr) {
	mp := acquirem()
	facts := mp.factsOf(pc)
	fn, depth = facts.fn, facts.depth
	releasem(mp)
	return fn, depth
}

// sourceAt is positionAt and enclosing, for any PC. The entry in source is 0 if it names no frame.
func sourceAt(pc uintptr) (pos position, source sourceFunc, call position) {
	mp := acquirem()
	facts := mp.factsOf(pc)
	if !facts.hasSource {
		facts.findSource()
	}
	pos, source, call = facts.pos, facts.source, facts.call
	releasem(mp)
	return pos, source, call
}

func (facts *pcFacts) findSource() {
	fn := facts.fn
	if fn.entry != 0 {
		facts.pos = fn.positionAt(facts.pc)
	} else if facts.pc >= firstCallPC() {
		fn, facts.pos = findInlinedCall(facts.pc)
	}
	if facts.hasSource = true; fn.entry != 0 {
		facts.source, facts.call = fn.enclosing(facts.pos)
	}
}
