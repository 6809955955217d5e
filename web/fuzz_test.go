package web

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// FuzzUploadedTrace opens every view of whatever trace the server accepts. It mutates the unpacked
// body, since the checksum would turn nearly every mutation of a file away.
func FuzzUploadedTrace(f *testing.F) {
	c, _ := startAPI(f, apiSetup{config: Config{RateLimit: 1 << 30}})
	var header []byte
	for _, name := range []string{"gcd", "softmax", "consumed"} {
		file := []byte(c.expect("GET "+c.example(name)+"/trace", nil, http.StatusOK).body)
		frame := bytes.Index(file, []byte("\x28\xb5\x2f\xfd")) // the start of a zstd frame
		unpacker, err := zstd.NewReader(bytes.NewReader(file[frame:]))
		noError(f, err)
		body, err := io.ReadAll(unpacker)
		noError(f, err)
		unpacker.Close()
		header = file[:frame:frame]
		f.Add(body, uint8(5), uint8(7))
	}
	packer, err := zstd.NewWriter(nil)
	noError(f, err)

	f.Fuzz(func(t *testing.T, body []byte, step, op uint8) {
		c := c
		c.tb = t
		answer := func(method, path string, body any) apiReply {
			reply, err := c.try(method, path, body)
			if noError(t, err); reply.status >= http.StatusInternalServerError {
				t.Fatalf("%s %s: status %d", method, path, reply.status)
			}
			return reply
		}
		reply := answer(http.MethodPost, "/api/v1/traces", packer.EncodeAll(body, header))
		if reply.status != http.StatusCreated {
			if reply.status != http.StatusUnprocessableEntity && reply.status != http.StatusRequestEntityTooLarge {
				t.Fatalf("status %d: %s", reply.status, reply.body)
			}
			return
		}
		path := "/sessions/" + replyAs[sessionJSON](t, reply).ID
		for _, view := range []string{
			"", "module&layout=split", "input", "graph", "events", "patterns", "patterns&count=ops", "run", "lanes",
			"script",
		} {
			answer(http.MethodGet, fmt.Sprintf("%s?step=%d&op=%d&view=%s", path, step, op, view), nil)
		}
		for _, part := range []string{"check", "test", "html"} {
			answer(http.MethodGet, fmt.Sprintf("/api/v1%s/steps/%d/%s", path, step, part), nil)
		}
		answer(http.MethodDelete, "/api/v1"+path, nil)
	})
}
