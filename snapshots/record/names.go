package record

import (
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// A namespace keeps the names of one function unique, for all of a trace: a name never comes back on another value,
// except on one that replaces it. Blocks share it, under their ^.
type namespace struct {
	// next has the names taken, each with the suffix to try first when it is wanted again; lower suffixes are taken
	// too.
	next map[string]int
	// temporaries counts the values that were named after nothing.
	temporaries int
}

// claim returns the name wanted if that is free, and else one like it.
func (n *namespace) claim(wanted string) string {
	stem, suffix := splitSuffix(wanted)
	if n.next[wanted] == 0 && (suffix == 0 || suffix >= n.next[stem]) {
		n.next[wanted] = 1
		return wanted
	}
	stem = withLetter(stem)
	for suffix = max(n.next[stem], 1); ; suffix++ {
		if name := stem + "_" + strconv.Itoa(suffix); n.next[name] == 0 {
			n.next[stem] = suffix + 1
			return name
		}
	}
}

// splitSuffix takes a name like x_2 apart. The suffix is 0 if there is none.
func splitSuffix(name string) (stem string, suffix int) {
	if cut := strings.LastIndexByte(name, '_'); cut > 0 && cut < len(name)-1 && isDigit(name[cut+1]) {
		if n, err := strconv.Atoi(name[cut+1:]); err == nil && name[:cut] != "^" {
			return name[:cut], n
		}
	}
	return name, 0
}

// withLetter puts a letter before a number, since %5_1 does not parse.
func withLetter(name string) string {
	if number, isBlock := strings.CutPrefix(name, "^"); isDigit(number[0]) && isBlock {
		return "^bb" + number
	}
	if isDigit(name[0]) {
		return "v" + name
	}
	return name
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// nameInput names the values and blocks within op, and op's results. The user's names come first, so that none is
// taken by a name made up here.
func (n *namespace) nameInput(op *ir.Op) {
	var values []*ir.Value
	var blocks []*ir.Block
	take := func(name string) (wasFree bool) { // No suffix is in use yet, so writing first saves a look-up.
		taken := len(n.next)
		n.next[name] = 1
		return len(n.next) > taken
	}
	keep := func(v *ir.Value) {
		if v.Name == "" || strings.IndexByte(v.Name, '#') >= 0 || !take(v.Name) {
			values = append(values, v)
		}
	}
	for each := range op.PreOrder() {
		for i := range each.NumResults() {
			keep(each.Result(i))
		}
		for _, r := range each.Regions() {
			for b := range r.Blocks() {
				if b.Name == "" || !take("^"+b.Name) {
					blocks = append(blocks, b)
				}
				for i := range b.NumArgs() {
					keep(b.Arg(i))
				}
			}
		}
	}
	for _, v := range values {
		like := v.Name
		if strings.IndexByte(like, '#') >= 0 {
			like = withLetter(strings.Replace(like, "#", "_", 1))
		}
		n.nameValue(v, like)
	}
	for _, b := range blocks {
		n.nameBlock(b)
	}
}

// nameValue gives v a new name, like the one given or else after what it is.
func (n *namespace) nameValue(v *ir.Value, like string) {
	if like == "" && v.Op() != nil {
		if like = asm.SuggestedName(v.Op(), v.Index()); like != "" {
			like = asm.Identifier(like)
		}
	}
	if like == "" {
		like = "t" + strconv.Itoa(n.temporaries)
		n.temporaries++
	}
	v.Name = n.claim(like)
}

// spelledValue matches the start of a name that spells a constant, like c4, c-1_i32 or true.
var spelledValue = lazy.Regexp(`^(c-?\d+|true|false|zero|one|two)(_|$)`)

// misleads reports whether v is a constant, and a name spells another one.
func misleads(name string, v *ir.Value) bool {
	// The first letter rules out most names at a fraction of the cost.
	if v.Op() == nil || v.Op().Def().Constant == nil || name == "" || strings.IndexByte("ctfzo", name[0]) < 0 {
		return false
	}
	spelled := spelledValue().FindStringSubmatch(name)
	if spelled == nil {
		return false
	}
	n, known := ir.ConstantInt(v)
	if known && v.Type() == ir.I1 {
		return spelled[1] != strconv.FormatBool(n != 0)
	}
	inWords := map[int64]string{0: "zero", 1: "one", 2: "two"}
	return !known || spelled[1] != "c"+strconv.FormatInt(n, 10) && spelled[1] != inWords[n]
}

func (n *namespace) nameBlock(b *ir.Block) {
	like := "^" + b.Name
	if b.Name == "" && b.IsEntry() {
		like = "^bb0"
	} else if b.Name == "" {
		like = "^bb"
	}
	b.Name = n.claim(like)[1:]
}

func newNamespace(size int) *namespace { return &namespace{next: make(map[string]int, size)} }

// identifier makes a name of any text, keeping one that is a number recognizable.
func identifier(text string) string { return asm.Identifier(withLetter(text)) }
