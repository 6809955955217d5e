package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/irexplorer/irexplorer/internal/testenv"
)

func request(source, pipeline string) []byte {
	body, _ := json.Marshal(map[string]string{"source": source, "pipeline": pipeline}) // Strings always encode.
	return body
}

// unrolling is a small input whose script makes millions of ops.
func unrolling() []byte {
	loop := `scf.for %i = %zero to %n step %one { memref.store %i, %cell[] : memref<index> }`
	return request(`module attributes {transform.with_named_sequence} {
	func.func @loops(%cell: memref<index>, %n: index) {
		%zero = arith.constant 0 : index
		%one = arith.constant 1 : index
		`+strings.Repeat(loop+"\n", 30)+`
		return
	}
	transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
		%loops = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
		transform.loop.unroll %loops {factor = 200000} : !transform.any_op
		transform.yield
	}}`, "transform-interpreter")
}

// wideNumbers is a small input whose numbers have millions of bits.
func wideNumbers() []byte {
	return request(`func.func @wide() -> vector<4xi16000000> {
		%many = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi16000000>
		%few = arith.constant dense<3> : vector<4xi16000000>
		%each = arith.divui %many, %few : vector<4xi16000000>
		return %each : vector<4xi16000000>
	}`, "canonicalize")
}

// outcome makes a session, waits until its run has ended, and returns its error or the server's refusal. It cancels
// the run once ctx ends.
func (c loadClient) outcome(ctx context.Context, request []byte) string {
	var session struct{ ID, State, Error, Detail string }
	response, err := c.Post(c.url+"api/v1/sessions", "application/json", bytes.NewReader(request))
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	for err = json.NewDecoder(response.Body).Decode(&session); err == nil && session.State == "running"; {
		if ctx.Err() != nil {
			c.read(c.Post(c.url+"api/v1/sessions/"+session.ID+"/cancel", "", nil))
		}
		time.Sleep(10 * time.Millisecond)
		err = json.Unmarshal(c.get("api/v1/sessions/"+session.ID), &session)
	}
	return session.Error + session.Detail
}

func serve(tb testing.TB, program string, flags ...string) (c loadClient, pid int) {
	address, pid := testenv.Serve(tb, program, flags...)
	return loadClient{
		&http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}, tb, "http://" + address + "/",
	}, pid
}

func TestARunPastTheMemoryLimitEndsAndTheServerGoesOn(t *testing.T) {
	c, _ := serve(t, "explorer", "--memory", "64")
	for name, heavy := range map[string][]byte{"a pass": unrolling(), "the parser": additions(150_000)} {
		if got := c.outcome(t.Context(), heavy); !strings.Contains(got, "limit of 64 MiB of memory (--memory)") {
			t.Errorf("too much for %s ends with %q", name, got)
		}
	}
	if got := c.outcome(t.Context(), additions(1000)); got != "" {
		t.Errorf("a small run after them ends with %q", got)
	}
}

func TestTheTimeLimitEndsHeavyRunsAndTheServerGoesOn(t *testing.T) {
	c, _ := serve(t, "explorer", "--run-time", "1ms")
	for name, heavy := range map[string][]byte{"wide numbers": wideNumbers(), "unrolling": unrolling()} {
		if got := c.outcome(t.Context(), heavy); !strings.Contains(got, "limit of 1ms (--run-time)") {
			t.Errorf("%s ends with %q", name, got)
		}
	}
	c.get("healthz?ready")
}

// BenchmarkMemoryBound reports the server's peak beyond its idle size, over --memory. It needs Linux.
func BenchmarkMemoryBound(b *testing.B) {
	const limit = 256
	c, pid := serve(b, testenv.Explorer(b), "--memory", strconv.Itoa(limit))
	peakMiB := func() float64 {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if err != nil {
			b.Skip(err)
		}
		kiB, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
		return kiB / 1024
	}
	idle := peakMiB()
	for b.Loop() {
		for _, heavy := range [][]byte{
			unrolling(), wideNumbers(), additions(600_000), additions(100_000), additions(100_000),
		} {
			c.outcome(b.Context(), heavy)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((peakMiB()-idle)/limit, "peak/limit")
}
