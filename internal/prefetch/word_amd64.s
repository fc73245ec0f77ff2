#include "textflag.h"

// func word(p *uint64)
TEXT ·word(SB), NOSPLIT, $0-8
	MOVQ       p+0(FP), AX
	PREFETCHT0 (AX)
	RET
