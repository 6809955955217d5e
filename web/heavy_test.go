package web

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

// sharedDebugInfo is a module whose types, like those of C++, would fill any memory if each use were spelt out.
func sharedDebugInfo() string {
	const depth = 60
	var text strings.Builder
	text.WriteString(`#t0 = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int">` + "\n")
	for i := range depth {
		fmt.Fprintf(&text, "#t%d = #llvm.di_subroutine_type<types = #t%d, #t%[2]d>\n", i+1, i)
	}
	described := fmt.Sprintf("-> i32 attributes {test.type = #t%d} {", depth)
	return text.String() + strings.Replace(testenv.AdditionChain(30), "-> i32 {", described, 1)
}

func TestEveryAnswerComesOnAModuleWithSharedDebugInfo(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	api := c.created("POST /api/v1/sessions", jsonObject{"source": sharedDebugInfo(), "pipeline": "canonicalize"})
	page := strings.TrimPrefix(api, "/api/v1")
	for _, view := range []string{"", "module", "input", "graph", "events", "patterns", "run", "lanes", "script"} {
		c.expect("GET "+page+"?step=2&op=3&view="+view, nil, http.StatusOK)
	}
	c.expect("GET "+api+"/steps/2/test", nil, http.StatusOK, "// RUN:")
	c.expect("GET "+api+"/steps/2/report", nil, http.StatusOK, "reduced from")
	c.expect("GET "+api+"/steps/2/check", nil, http.StatusOK, `"same"`)
	idle := c.created("POST /api/v1/sessions", jsonObject{"source": sharedDebugInfo(), "pipeline": "cse"})
	c.expect("GET "+api+"/compare/"+path.Base(idle), nil, http.StatusOK, `"same":false`)
}

// stall announces an upload of so many bytes, sends some of them, and returns the connection.
func stall(t *testing.T, c apiClient, announced, sent int) net.Conn {
	address := strings.TrimPrefix(c.url, "http://")
	conn, err := net.Dial("tcp", address)
	noError(t, err)
	t.Cleanup(func() { conn.Close() })
	const request = "POST /api/v1/parse HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s"
	_, err = fmt.Fprintf(conn, request, address, announced, strings.Repeat(" ", sent))
	noError(t, err)
	return conn
}

func TestStalledUploadsKeepNobodyOut(t *testing.T) {
	const room = 4 << 20
	setup := apiSetup{limits: session.Config{Memory: 8 * room}}
	large := jsonObject{"source": "module {}" + strings.Repeat(" ", room/2)}

	t.Run("what is only announced takes no room", func(t *testing.T) {
		c, server := startAPI(t, setup)
		server.uploadPatience = time.Hour
		for range 5 {
			stall(t, c, room, 100)
		}
		c.expect("POST /api/v1/parse", large, http.StatusNoContent)
	})
	t.Run("a sender that stops gives its room back", func(t *testing.T) {
		c, server := startAPI(t, setup)
		server.uploadPatience = time.Second
		conn := stall(t, c, 2*room, room+pieceSize)
		c.expect("POST /api/v1/parse", large, http.StatusNoContent)
		if status, _ := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(status, "408") {
			t.Errorf("the stalled upload got %q", status)
		}
	})
}
