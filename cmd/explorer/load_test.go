package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/irexplorer/irexplorer/internal/testenv"
)

// A loadClient talks to `explorer serve` in a process of its own. Any answer but a success fails the benchmark.
type loadClient struct {
	*http.Client
	b   testing.TB
	url string
}

func (c loadClient) read(response *http.Response, err error) []byte {
	if err != nil {
		c.b.Error(err)
		return nil
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		c.b.Errorf("%s: %s %v", response.Status, body, err)
	}
	return body
}

func (c loadClient) get(path string) []byte { return c.read(c.Get(c.url + path)) }

// run makes a session, waits until its run is done, and returns its path.
func (c loadClient) run(request []byte) string {
	var session struct{ ID, State, Error string }
	reply := c.read(c.Post(c.url+"api/v1/sessions", "application/json", bytes.NewReader(request)))
	for ; json.Unmarshal(reply, &session) == nil &&
		session.State == "running"; reply = c.get("api/v1/sessions/" + session.ID) {
		time.Sleep(10 * time.Millisecond)
	}
	if session.State != "done" {
		c.b.Errorf("the run is %q: %s", session.State, session.Error)
	}
	return "api/v1/sessions/" + session.ID
}

func (c loadClient) metric(name string) float64 {
	line := regexp.MustCompile(`(?m)^` + name + ` (.*)`).FindSubmatch(c.get("metrics"))
	if line == nil {
		c.b.Fatalf("there is no metric %s", name)
	}
	value, _ := strconv.ParseFloat(string(line[1]), 64) // Prometheus wrote it.
	return value
}

// idleMiB returns the server's resident memory once its sessions have left it.
func (c loadClient) idleMiB() float64 {
	c.CloseIdleConnections()
	for c.metric("explorer_sessions") > 0 {
		time.Sleep(100 * time.Millisecond)
	}
	time.Sleep(time.Second)
	return c.metric("process_resident_memory_bytes") / (1 << 20)
}

// additions asks to canonicalize a function that adds one to its argument so many times.
func additions(count int) []byte { return request(testenv.AdditionChain(count), "canonicalize") }

// view has 200 viewers step ten times a second through a session for some time, while some clients each send their
// requests over and over. It returns the viewers' median and 99th percentile.
func (c loadClient) view(session string, period time.Duration, clients ...[][]byte) (median, p99 time.Duration) {
	const viewers, pace = 200, 10
	var runs, viewing sync.WaitGroup
	latencies, start := make([]time.Duration, viewers*pace*period/time.Second), time.Now()
	ctx, cancel := context.WithTimeout(c.b.Context(), period)
	defer cancel()
	for _, requests := range clients {
		runs.Go(func() {
			for i := 0; ctx.Err() == nil && !c.b.Failed(); i++ {
				c.outcome(ctx, requests[i%len(requests)])
			}
		})
	}
	for viewer := range viewers {
		viewing.Go(func() {
			// Latency counts from when a step was due, so a stalled server is charged for the steps that it held up.
			for i := viewer; i < len(latencies); i += viewers {
				due := start.Add(time.Duration(i) * time.Second / (viewers * pace))
				time.Sleep(time.Until(due))
				c.get(fmt.Sprintf("%s/steps/%d/diff", session, 1+(viewer*9+i/viewers)%1999))
				latencies[i] = time.Since(due)
			}
		})
	}
	viewing.Wait()
	runs.Wait()
	slices.Sort(latencies)
	return latencies[len(latencies)/2], latencies[len(latencies)*99/100]
}

// heavyInputs are past the limits. The files that EXPLORER_BENCH_INPUT matches take their place, each with its passes
// in a first line like "// FLAGS: --canonicalize".
func heavyInputs(b *testing.B) (requests [][]byte) {
	paths, _ := filepath.Glob(os.Getenv("EXPLORER_BENCH_INPUT")) // a bad pattern matches nothing
	if len(paths) == 0 {
		return [][]byte{wideNumbers(), additions(300_000), unrolling()}
	}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		firstLine, _, _ := strings.Cut(string(source), "\n")
		requests = append(requests, request(string(source), strings.TrimPrefix(firstLine, "// FLAGS: ")))
	}
	return requests
}

var period = flag.Duration("period", 30*time.Second, "how long BenchmarkViewers views beside each kind of load")

// BenchmarkViewers measures the viewers beside two large runs that never let up, and then beside one client that sends
// heavy inputs. It takes over a minute, so use -benchtime=1x.
func BenchmarkViewers(b *testing.B) {
	c, _ := serve(b, testenv.Explorer(b), "--idle", "4s")
	large, heavy := [][]byte{additions(100_000)}, heavyInputs(b)
	viewed := c.run(additions(2000))
	before := c.idleMiB()
	for b.Loop() {
		median, p99 := c.view(viewed, *period, large, large)
		b.ReportMetric(c.metric("process_resident_memory_bytes")/(1<<20), "MiB-loaded")
		_, besideHeavy := c.view(viewed, *period, heavy)
		b.ReportMetric(median.Seconds()*1000, "p50-ms")
		b.ReportMetric(p99.Seconds()*1000, "p99-ms")
		b.ReportMetric(besideHeavy.Seconds()/p99.Seconds(), "heavy/large-p99")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(before, "MiB-before")
	b.ReportMetric(c.idleMiB(), "MiB-after")
}
