package external

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/internal/infer"
)

const printName = "explorer-"

var (
	printHeader = lazy.Regexp(`(?m)^\[\[\[ IR printer: (.*?) ?(?:top-level )?\]\]\]\n`)
	addedPrint  = lazy.Regexp(`(?m)^.*transform\.print.*"` + printName + `\d+".*\n`)
	// The ops whose bodies hold transform ops. Others, such as apply_patterns, hold descriptions of patterns.
	sequences = []string{"transform.named_sequence", "transform.sequence", "transform.foreach"}
)

// transformSteps finds the steps of a transform script without the recorder: it puts a transform.print after each of
// the script's ops. It returns nil for any other pass, and for a script that fails.
func (j *job) transformSteps(ctx context.Context, input *dump, ops []infer.Op, dumps []*dump, pass int) []*dump {
	isInterpreter := func(d *dump) bool { return d.flag == "transform-interpreter" }
	if j.PassesOnly || dumps[pass].failed || slices.IndexFunc(dumps, isInterpreter) != pass ||
		slices.ContainsFunc(dumps[pass+1:], isInterpreter) {
		return nil
	}
	printing := *j
	printing.Source, printing.OnDisk, printing.input = withPrints(input.text, ops), false, command{files: j.input.files}
	printing.input.stdin = printing.Source
	custom := printedPayloads(printing.runPasses(ctx, "-o", "output.mlir"))
	generic := printedPayloads(printing.runPasses(ctx, "-o", "output.mlir", printGeneric))
	if len(custom) != len(generic) {
		return nil
	}
	var steps []*dump
	for i, p := range custom {
		if p.op < len(ops) {
			op := ops[p.op]
			steps = append(steps, &dump{
				kind: snapshots.KindTransform, name: op.Name, op: op.Name, opID: op.ID,
				text: p.text, generic: generic[i].text,
			})
		}
	}
	return steps
}

// withPrints returns a module as a compiler printed it, with a transform.print that names each op of its script.
func withPrints(module string, ops []infer.Op) string {
	lines := strings.SplitAfter(module, "\n")
	var around []infer.Op
	for i, op := range ops {
		for len(around) > 0 && around[len(around)-1].Column >= op.Column {
			around = around[:len(around)-1]
		}
		inSequence := len(around) > 0 && slices.Contains(sequences, around[len(around)-1].Name)
		if around = append(around, op); !inSequence || op.Name == "transform.yield" {
			continue
		}
		lines[op.LastLine-1] += fmt.Sprintf("transform.print {name = \"%s%d\"}\n", printName, i)
	}
	return strings.Join(lines, "")
}

type printedPayload struct {
	op   int // the index of the one before the print
	text string
}

func printedPayloads(run result) []printedPayload {
	if run.err != nil {
		return nil
	}
	texts := printHeader().Split(run.stdout, -1)[1:]
	var payloads []printedPayload
	for i, header := range printHeader().FindAllStringSubmatch(run.stdout, -1) {
		number, isOurs := strings.CutPrefix(header[1], printName)
		if op, err := strconv.Atoi(number); isOurs && err == nil && op >= 0 {
			text := addedPrint().ReplaceAllString(texts[i], "")
			payloads = append(payloads, printedPayload{op, moduleText(text)})
		}
	}
	return payloads
}
