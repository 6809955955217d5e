package asm

import (
	"cmp"
	"encoding/hex"
	"math/big"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
)

// A number is a literal whose type is not yet known.
type number struct {
	token
	negative bool
}

func (p *Parser) number() number {
	n := number{negative: p.Accept("-")}
	if n.token = p.tok; n.kind != tokInteger && n.kind != tokFloat {
		p.Missing("a number")
	}
	p.advance()
	return n
}

func (p *Parser) numberAttr(t ir.Type) ir.Attr {
	n := p.number()
	if t = p.optionalType(t); t == nil && n.kind == tokFloat {
		t = ir.F64
	}
	return n.as(cmp.Or(t, ir.I64))
}

func (n number) as(t ir.Type) ir.Attr {
	if f, ok := t.(*ir.FloatType); ok {
		return ir.FloatAttr{Value: n.float(f)}
	}
	if n.kind == tokFloat || !ir.IsScalar(t) {
		fail(n.pos, "%s is no value of type %v", n.text, t)
	}
	return ir.IntAttr{Type: t, Value: n.integer(t)}
}

// longestDecimal bounds a decimal literal, which takes quadratic time to read.
const longestDecimal = 100_000

// magnitude returns the literal as an unsigned integer of a width, if it fits.
func (n number) magnitude(width int) (apint.Int, bool) {
	if small, ok := parseUint(n.text); ok {
		return apint.FromUint64(width, small), width >= 64 || small>>width == 0
	}
	digits, base := splitBase(n.text)
	if digits = strings.TrimLeft(digits, "0"); len(digits) > width/3+1 {
		return apint.Int{}, false
	}
	large := new(big.Int)
	switch {
	case base == 16:
		data, _ := hex.DecodeString(strings.Repeat("0", len(digits)%2) + digits) // The lexer has checked them.
		large.SetBytes(data)
	case len(digits) > longestDecimal:
		fail(n.pos, "this integer has more than the limit of %d decimal digits: write it in hexadecimal",
			longestDecimal)
	default:
		large.SetString(digits, base)
	}
	return apint.FromBig(width, large), large.BitLen() <= width
}

func (n number) integer(t ir.Type) apint.Int {
	sign := ir.Signed
	if i, ok := t.(*ir.IntType); ok {
		sign = i.Sign
	}
	if n.negative && sign == ir.Unsigned {
		fail(n.pos, "%v has no negative values", t)
	}
	value, fits := n.magnitude(ir.BitWidth(t))
	if fits && n.negative {
		value = value.Neg()
		fits = value.IsNegative()
	} else if fits && sign == ir.Signed {
		fits = !value.IsNegative()
	}
	if !fits {
		fail(n.pos, "this integer is out of range for %v", t)
	}
	return value
}

func (n number) float(t *ir.FloatType) apfloat.Float {
	if n.kind == tokFloat {
		sign := ""
		if n.negative {
			sign = "-"
		}
		value, err := apfloat.Parse(t.Format, sign+n.text)
		if err != nil {
			fail(n.pos, "%v", err)
		}
		return value
	}
	bits, fits := n.magnitude(t.Format.Width())
	switch {
	case !strings.HasPrefix(n.text, "0x"):
		fail(n.pos, "a value of type %v needs a decimal point: write %s.0", t, n.text)
	case n.negative:
		fail(n.pos, "the bits of a float cannot have a minus sign")
	case !fits:
		fail(n.pos, "these are too many bits for %v", t)
	}
	return apfloat.FromBits(t.Format, bits)
}
