// Applies filters of which the data makes one far more common than the rest. It is too large to inline on
// size alone.
package main

import "fmt"

type pixel struct{ r, g, b, a int32 }

type filter interface{ apply(pixel, *settings) pixel }

type settings struct {
	invert, swap, grey, dither bool
	seed                       int32
}

type gain struct{ factor int32 }
type shift struct{ by int32 }
type blank struct{}

func (f *gain) apply(p pixel, s *settings) pixel {
	return finish(pixel{p.r * f.factor >> 4, p.g + 1, p.b, p.a}, s)
}

func (f *shift) apply(p pixel, s *settings) pixel {
	return finish(pixel{p.r + f.by, p.g, p.b - f.by, p.a}, s)
}

func (blank) apply(pixel, *settings) pixel { return pixel{} }

func finish(p pixel, s *settings) pixel {
	if s.invert {
		p = pixel{255 - p.r, 255 - p.g, 255 - p.b, p.a}
	}
	if s.swap {
		p.r, p.b = min(p.b*p.a/255, 255), min(p.r*p.a/255, 255)
	}
	if s.grey {
		level := (299*p.r + 587*p.g + 114*p.b) / 1000
		p = pixel{level, level, level, p.a}
	}
	if s.dither {
		for _, channel := range []*int32{&p.r, &p.g, &p.b} {
			s.seed = s.seed*1103515245 + 12345
			*channel = max(0, min(255, *channel+s.seed>>16%7-3))
		}
	}
	return pixel{p.r & 255, p.g & 255, p.b & 255, p.a}
}

var (
	filters = make([]filter, 1000)
	chosen  settings
)

func main() {
	for i := range filters {
		filters[i] = &gain{int32(i)}
	}
	filters[17], filters[500] = &shift{3}, blank{}
	var total int32
	for round := range int32(200_000) {
		for _, f := range filters {
			p := f.apply(pixel{round, 2, 3, 255}, &chosen)
			total += p.r + p.g
		}
	}
	fmt.Println(total)
}
