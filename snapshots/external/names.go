package external

import (
	"slices"
	"strings"
)

// withoutNamespaces makes "mlir::Convert<mlir::tosa::AbsOp>" into "Convert<AbsOp>", as the recorder does too.
func withoutNamespaces(name string) string {
	var brief []byte
	starts := []int{0} // of the name being read, at each depth of brackets
	for i := 0; i < len(name); i++ {
		if strings.HasPrefix(name[i:], "::") {
			brief, i = brief[:starts[len(starts)-1]], i+1
			continue
		}
		switch brief = append(brief, name[i]); {
		case strings.IndexByte("<({", name[i]) >= 0:
			starts = append(starts, len(brief))
		case strings.IndexByte(">)}", name[i]) >= 0 && len(starts) > 1:
			starts = starts[:len(starts)-1]
		case name[i] == ' ':
			starts[len(starts)-1] = len(brief)
		}
	}
	return string(brief)
}

func patternName(debugName string) string {
	if debugName == "" {
		return "unnamed pattern"
	}
	return withoutNamespaces(unqualified(debugName))
}

// nest spells a pass, as MLIR prints it, inside the ops around it.
func nest(around []string, pass string) string {
	// MLIR prints a space for each option that has no value.
	if name, options, found := strings.Cut(strings.TrimSuffix(pass, "}"), "{"); found {
		pass = strings.TrimSuffix(name+"{"+strings.Join(splitOutside(options, " "), " ")+"}", "{}")
	}
	return strings.Join(append(slices.Clip(around), pass), "(") + strings.Repeat(")", len(around))
}
