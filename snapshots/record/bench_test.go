package record

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/irexplorer/irexplorer/snapshots"
)

// BenchmarkLookUp reads a trace of 100,000 ops, nearly all of which fold, at random.
func BenchmarkLookUp(b *testing.B) {
	text := strings.ReplaceAll(additions(500, 200), ", %0 :", ", %zero :")
	trace := mustTrace(b, text, pipelineOf(b, "canonicalize"), Options{})
	var stored bytes.Buffer
	if err := trace.Write(&stored); err != nil {
		b.Fatal(err)
	}
	for name, lookUp := range map[string]func(step int) bool{
		"diff":    func(step int) bool { return trace.Unified(step-1, step, 3) != "" },
		"history": func(step int) bool { return len(trace.History(trace.Step(step).OpID).Changes) > 0 },
		"open": func(step int) bool {
			opened, err := snapshots.Read(bytes.NewReader(stored.Bytes()), snapshots.DefaultMaxSize)
			return err == nil && opened.Unified(step-1, step, 3) != ""
		},
	} {
		b.Run(name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			var took []time.Duration
			for b.Loop() {
				start, step := time.Now(), 1+random.IntN(trace.Len())
				if !lookUp(step) {
					b.Fatalf("nothing for step %d", step)
				}
				took = append(took, time.Since(start))
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}
