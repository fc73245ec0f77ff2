package prefetch

//go:noescape
func word(p *uint64)
