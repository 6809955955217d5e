package web

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

const childDatabaseVariable = "EXPLORER_TEST_CHILD_DATABASE"

// startChild runs the calling test again in a process of its own, where serveIfChild makes it a server.
func startChild(t *testing.T, database string) (c apiClient, kill func()) {
	t.Helper()
	name, _, _ := strings.Cut(t.Name(), "/")
	child := exec.Command(os.Args[0], "-test.run=^"+name+"$")
	child.Env, child.Stderr = append(os.Environ(), childDatabaseVariable+"="+database), os.Stderr
	_, err := child.StdinPipe()
	noError(t, err)
	output, err := child.StdoutPipe()
	noError(t, err)
	noError(t, child.Start())
	kill = sync.OnceFunc(func() {
		noError(t, child.Process.Kill())
		_ = child.Wait() // It reports the signal.
	})
	t.Cleanup(kill)
	url, err := bufio.NewReader(output).ReadString('\n')
	noError(t, err)
	if !strings.HasPrefix(url, "http://127.0.0.1:") {
		t.Fatalf("the server did not start: %s", url)
	}
	return newAPIClient(t, strings.TrimSpace(url)), kill
}

// serveIfChild serves until the process is killed, or its parent has gone.
func serveIfChild(t *testing.T) {
	database := os.Getenv(childDatabaseVariable)
	if database == "" {
		return
	}
	c, _ := startAPI(t, apiSetup{database: database, config: Config{RateLimit: math.MaxInt32}})
	fmt.Println(c.url)
	_, _ = io.Copy(io.Discard, os.Stdin)
	t.SkipNow()
}

func TestAcknowledgedSharesSurviveSIGKILL(t *testing.T) {
	serveIfChild(t)
	const kills, writers = 50, 3
	database, file := filepath.Join(t.TempDir(), "sessions.db"), countdownTrace(t, 50, "toy.op")
	random := rand.New(rand.NewPCG(1, 2))
	var ids []string
	for range kills {
		c, kill := startChild(t, database)
		replies := make(chan apiReply, 1<<12)
		var writing sync.WaitGroup
		for range writers {
			writing.Go(func() {
				for {
					reply, err := c.try(http.MethodPost, "/api/v1/shares?step=7", file)
					if err != nil {
						return
					}
					replies <- reply
				}
			})
		}
		replies <- <-replies // The writes have begun.
		time.Sleep(time.Duration(random.IntN(5000)) * time.Microsecond)
		kill()
		writing.Wait()
		close(replies)
		for reply := range replies {
			ids = append(ids, replyAs[shareJSON](t, reply).ID)
		}
	}
	c, _ := startAPI(t, apiSetup{database: database})
	for _, id := range ids {
		c.expect("GET /api/v1/sessions/"+id, nil, http.StatusOK, `"steps":50`, `"step":7`)
		c.expect("GET /api/v1/sessions/"+id+"/steps/50/diff", nil, http.StatusOK, "-%v50 = toy.op")
	}
	t.Logf("%d shares were acknowledged across %d kills", len(ids), kills)
}
