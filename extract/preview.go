package extract

import (
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/lines"
)

// preview puts the signatures of coming lines in the cache, on a core that no run needs. It takes
// each line for a record. A wrong guess only wastes an entry, so rows are the same without it.
// On two cores it takes about a sixth off the time of one large job log.
type preview struct {
	masker
	file  *format.File
	ahead [lines.GroupSize]line
}

// previewFor makes its preview on first use, since few logs are long enough to have one.
func previewFor(installers *Installers) func([]lines.Line) {
	var p *preview
	return func(group []lines.Line) {
		if p == nil {
			p = &preview{file: &format.File{Run: &format.Run{}}}
			p.reset(installers)
			installers.use(p.file.Run)
		}
		p.read(group)
	}
}

func (p *preview) read(group []lines.Line) {
	defer func() { _ = recover() }() // the parser meets the same line, and reports the bug
	for i, from := range group {
		l := &p.ahead[i]
		l.File = p.file
		l.Reset(from.Text, from.Number)
		peel(&l.Line)
		l.key = p.key(l.Text)
	}
	p.lookUpAll(p.ahead[:len(group)])
	for i := range group {
		if l := &p.ahead[i]; !l.found {
			l.cues = allCues().of(p.file.Run, l.Text, allSleepers)
			p.learn(l.Text, &l.lookup)
		}
	}
}
