package littest

import (
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
)

var (
	// checkPiece finds what a CHECK line cannot hold as it stands: values, and FileCheck's own brackets.
	checkPiece = lazy.Regexp(`%[\w$.-]+|\[{2,}|\{{2,}`)
	notInName  = lazy.Regexp(`\W`)
	looseName  = lazy.Regexp(`(\^|#(?:map|set|loc))\w*`)
	constantOp = lazy.Regexp(`^ *%[\w$.-]+ = (?:[\w.]+\.constant|ub\.poison)\b`)
)

// checkLines turns printed IR into directives, without their prefix, that match it whatever its values
// are called. Unless the text is exactly what will be printed, labels and aliases may differ too.
func checkLines(output string, exact bool) []string {
	lines := strings.Split(strings.TrimSuffix(output, "\n"), "\n")
	isConstant := func(i int) bool { return exact && i >= 0 && i < len(lines) && constantOp().MatchString(lines[i]) }
	var checks []string
	captured, adjacent := map[string]string{}, false
	for i, line := range lines {
		line, _, _ = strings.Cut(line, "  // ") // a block's predecessors
		if line == "" || !exact && strings.HasPrefix(line, "#") {
			adjacent = false
			continue
		}
		if first, _, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasSuffix(first, "func") {
			clear(captured)
		}
		pattern := checkPattern(line, captured, exact)
		switch {
		case isConstant(i) && (isConstant(i-1) || isConstant(i+1)):
			// Adjacent constants may come in any order, but no other op before or after them.
			if !isConstant(i - 1) {
				checks = append(checks, "-NOT:  %")
			}
			if checks, adjacent = append(checks, "-DAG:  "+pattern+"{{$}}"), false; !isConstant(i + 1) {
				checks = append(checks, "-NOT:  %")
			}
		case adjacent:
			checks = append(checks, "-NEXT: "+pattern)
		default:
			checks, adjacent = append(checks, ":      "+pattern), true
		}
	}
	return checks
}

// checkPattern spells a line for FileCheck. It adds to captured the values that the line names first.
func checkPattern(line string, captured map[string]string, exact bool) string {
	pattern := checkPiece().ReplaceAllStringFunc(line, func(piece string) string {
		if piece[0] != '%' {
			return "{{" + strings.Repeat(`\`+piece[:1], len(piece)) + "}}"
		}
		if !exact {
			return "%{{.+}}"
		}
		if name, ok := captured[piece]; ok {
			return "%[[" + name + "]]"
		}
		captured[piece] = captureName(piece)
		return "%[[" + captured[piece] + ":[^ ,]+]]"
	})
	if !exact {
		pattern = looseName().ReplaceAllString(pattern, "$1{{.+}}")
	}
	return pattern
}

func captureName(value string) string {
	name := strings.ToUpper(notInName().ReplaceAllString(value[1:], "m"))
	if name[0] <= '9' {
		return "V" + name
	}
	return name
}
