package all

import (
	"testing"

	"github.com/irexplorer/irexplorer/ir/asm"
)

func TestEveryOpHasASoundFormatAndASummary(t *testing.T) {
	for _, d := range Dialects().Dialects() {
		for _, def := range d.Ops() {
			if err := asm.CheckFormat(def); err != nil {
				t.Error(err)
			}
			if def.Summary == "" {
				t.Errorf("%s has no summary", def.Name)
			}
		}
	}
}
