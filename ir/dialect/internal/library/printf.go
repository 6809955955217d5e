package library

import (
	"math"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// Sprintf formats as C's printf does.
func Sprintf(m *interp.Machine, format string, args []interp.Value) string {
	f := formatter{call: call{Machine: m, args: args}, rest: format}
	var text strings.Builder
	for f.rest != "" {
		plain, rest, converts := strings.Cut(f.rest, "%")
		text.WriteString(plain)
		if f.rest = rest; converts {
			text.WriteString(f.convert(f.conversion()))
		}
	}
	return text.String()
}

type formatter struct {
	call
	rest string
	next int // the argument
}

// A conversion is what follows a percent sign.
type conversion struct {
	flags, length    string
	width, precision int // the latter is -1 if there is none
	verb             byte
}

func (c conversion) has(flag string) bool { return strings.Contains(c.flags, flag) }

func (f *formatter) take(characters string) string {
	taken := f.rest[:len(f.rest)-len(strings.TrimLeft(f.rest, characters))]
	f.rest = f.rest[len(taken):]
	return taken
}

func (f *formatter) argument() interp.Value {
	if f.next == len(f.args) {
		f.Undefined("its format needs more than the %d values that it has", len(f.args))
	}
	f.next++
	return f.args[f.next-1]
}

// maxWidth bounds the width and precision of a conversion.
const maxWidth = 1 << 16

func (f *formatter) count() int {
	var n int64
	if f.take("*") != "" {
		n = f.Number(f.argument())
	} else {
		n, _ = strconv.ParseInt(f.take("0123456789"), 10, 64) // No digits give 0.
	}
	if n > maxWidth || n < -maxWidth {
		f.Unsupported("its format has a width of more than %d", maxWidth)
	}
	return int(n)
}

func (f *formatter) conversion() conversion {
	c := conversion{flags: f.take("-+ #0"), precision: -1}
	if c.width = f.count(); c.width < 0 {
		c.flags, c.width = c.flags+"-", -c.width
	}
	if f.take(".") != "" {
		c.precision = max(f.count(), -1)
	}
	if c.length = f.take("hlLjzt"); f.rest == "" {
		f.Undefined("its format ends within a conversion")
	}
	c.verb, f.rest = f.rest[0], f.rest[1:]
	return c
}

func (f *formatter) convert(c conversion) string {
	if c.verb == '%' {
		return "%"
	}
	f.Spend(int64(c.width+c.precision+1) / 16)
	v := f.argument()
	p, isPointer := v.(interp.Pointer)
	n, isInteger := v.(ir.IntAttr)
	x, isFloat := v.(ir.FloatAttr)
	switch {
	case interp.IsIndefinite(v):
		return f.Unprintable(v)
	case isInteger && c.verb == 'c':
		return c.pad("", string([]byte{byte(n.Int64())}), false)
	case isInteger && strings.IndexByte("diuoxX", c.verb) >= 0:
		return c.integer(n)
	case isFloat && strings.IndexByte("fFeEgG", c.verb) >= 0:
		return c.float(x.Value.Float64(), x.Value.IsNegative())
	case isPointer && c.verb == 's' && c.precision >= 0:
		return c.pad("", f.textAt(p, int64(c.precision)), false)
	case isPointer && c.verb == 's':
		return c.pad("", f.textAt(p, math.MaxInt64), false)
	case isPointer && c.verb == 'p':
		return c.pad("", f.address(p), false)
	}
	f.Unsupported("printing %s with %%%c is not built in", interp.Format(v), c.verb)
	return ""
}

func (c call) address(p interp.Pointer) string {
	switch {
	case p == interp.Pointer{}:
		return "(nil)"
	case c.Comparing:
		return "0x"
	}
	return "0x" + strconv.FormatUint(uint64(c.Address(p)), 16)
}

func (c conversion) pad(prefix, body string, mayUseZeros bool) string {
	gap := max(c.width-len(prefix)-len(body), 0)
	switch {
	case c.has("-"):
		return prefix + body + strings.Repeat(" ", gap)
	case c.has("0") && mayUseZeros:
		return prefix + strings.Repeat("0", gap) + body
	}
	return strings.Repeat(" ", gap) + prefix + body
}

func (c conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.has("+"):
		return "+"
	case c.has(" "):
		return " "
	}
	return ""
}

func (c conversion) integer(n ir.IntAttr) string {
	width := 64
	if narrow, ok := map[string]int{"": 32, "h": 16, "hh": 8}[c.length]; ok {
		width = narrow
	}
	bits, prefix, base := n.Value.SignExtend(width), "", 10
	if n.Type == ir.I1 {
		bits = n.Value.ZeroExtend(width)
	}
	magnitude := bits.Uint64()
	switch c.verb {
	case 'd', 'i':
		prefix, magnitude = c.sign(bits.IsNegative()), bits.Abs().Uint64()
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; c.has("#") && magnitude != 0 {
			prefix = "0x"
		}
	}
	digits := strings.TrimPrefix(strconv.FormatUint(magnitude, base), "0")
	least := c.precision
	if least < 0 {
		least = 1
	}
	if c.verb == 'o' && c.has("#") {
		least = max(least, len(digits)+1)
	}
	return c.inCase(c.pad(prefix, strings.Repeat("0", max(least-len(digits), 0))+digits, c.precision < 0))
}

func (c conversion) inCase(text string) string {
	if c.verb < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

func (c conversion) float(x float64, negative bool) string {
	const lowerCase = 0x20
	verb, precision := c.verb|lowerCase, c.precision
	if precision < 0 {
		precision = 6
	}
	var digits string
	switch x = math.Abs(x); {
	case math.IsNaN(x):
		digits = "nan"
	case math.IsInf(x, 0):
		digits = "inf"
	case verb == 'g':
		digits = c.general(x, max(precision, 1))
	default:
		digits = strconv.FormatFloat(x, verb, precision, 64)
	}
	return c.inCase(c.pad(c.sign(negative), digits, digits[0] <= '9'))
}

// general gives so many significant digits, with an exponent only if the number is very large or small.
func (c conversion) general(x float64, digits int) string {
	text, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', digits-1, 64), "e")
	suffix := "e" + exponent
	if power, _ := strconv.Atoi(exponent); power >= -4 && power < digits {
		text, suffix = strconv.FormatFloat(x, 'f', digits-1-power, 64), ""
	}
	if !c.has("#") && strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text + suffix
}
