package all

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

var update = flag.Bool("update", false, "rewrite docs/ops.md")

func opList() string {
	var page strings.Builder
	page.WriteString("# Supported ops\n\nGenerated from the ops' definitions by `go test ./ir/dialect/all -update`. " +
		"An op of any other dialect is carried in generic form, and its regions are rewritten.\n")
	for _, d := range Dialects().Dialects() {
		ops := slices.SortedFunc(slices.Values(d.Ops()), func(a, b *ir.OpDef) int {
			return cmp.Compare(a.Name, b.Name)
		})
		if len(ops) == 0 {
			continue
		}
		fmt.Fprintf(&page, "\n## %s\n\n", d.Name)
		if asm.CarriesOps.OfDialect(d) {
			page.WriteString("The dialect's other ops are carried as they were written.\n\n")
		} else if d.Partial {
			page.WriteString("The dialect's other ops are carried in generic form.\n\n")
		}
		page.WriteString("| Op | Meaning |\n|---|---|\n")
		for _, def := range ops {
			fmt.Fprintf(&page, "| `%s` | %s |\n", def.Name, strings.ReplaceAll(def.Summary, "|", `\|`))
		}
	}
	return page.String()
}

func TestTheListOfOpsIsFresh(t *testing.T) {
	const path = "../../../docs/ops.md"
	if *update {
		if err := os.WriteFile(path, []byte(opList()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(page), "\r\n", "\n") != opList() {
		t.Errorf("%s is stale (%v): run go test ./ir/dialect/all -update", path, err)
	}
}
