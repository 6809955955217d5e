package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots"
)

const uploadTimeout = 10 * time.Minute

func (a app) shareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "share TRACE --server URL [--step N]", Short: "Upload a trace, and print its permanent link",
	}
	step, flags := stepFlag{index: 1}, cmd.Flags()
	flags.Var(&step, "step", "the step at which the link opens")
	server := flags.String("server", "", "the server's `URL`")
	token := flags.String("token", "", "the server's token (default $"+tokenVariable+")")
	markdown := flags.Bool("markdown", false, "print the step's diff with the link, for a review")
	showKey := flags.Bool("delete-key", false, "print on stderr the key with which the API deletes the share")
	var base *url.URL
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		base, err = url.Parse(*server)
		if err != nil || base.Host == "" {
			return usagef("--server must be a URL like https://host/prefix, not %q", *server)
		}
		return nil
	}
	return takingTrace(cmd, func(trace *snapshots.Trace) error {
		n, err := step.in(trace)
		if err != nil && flags.Changed("step") {
			return err
		}
		target := base.JoinPath("api/v1/shares")
		target.RawQuery = "step=" + strconv.Itoa(min(n, trace.Len()))
		// The address that a server prints may hold its token.
		reply, err := upload(cmd, target, cmp.Or(*token, base.Query().Get("token"), os.Getenv(tokenVariable)), trace)
		if err != nil {
			return err
		}
		if reply.LocalOnly {
			cmd.PrintErrln("warning: the server listens on loopback, so this link works on its machine only")
		}
		if *showKey {
			cmd.PrintErrln("Delete-Key:", reply.DeleteKey)
		}
		if *markdown {
			fmt.Fprint(cmd.OutOrStdout(), reply.Markdown)
		} else {
			fmt.Fprintln(cmd.OutOrStdout(), reply.URL)
		}
		return nil
	})
}

// shareReply is a new share, or else a problem's Detail.
type shareReply struct {
	URL, Markdown, DeleteKey, Detail string
	LocalOnly                        bool
}

func upload(cmd *cobra.Command, target *url.URL, token string, trace *snapshots.Trace) (reply shareReply, err error) {
	var file bytes.Buffer
	if err := trace.Write(&file); err != nil {
		return reply, err
	}
	request, err := http.NewRequestWithContext(cmd.Context(), http.MethodPost, target.String(), &file)
	if err != nil {
		return reply, err
	}
	request.Header.Set("Content-Type", "application/octet-stream")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := (&http.Client{Timeout: uploadTimeout}).Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || response.StatusCode != http.StatusCreated {
		return reply, fmt.Errorf("%s answered %s: %s", target.Host, response.Status,
			cmp.Or(reply.Detail, "is it an IR Explorer server?"))
	}
	return reply, nil
}
