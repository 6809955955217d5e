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
)

const uploadTimeout = 10 * time.Minute

func (a app) shareCommand() *cobra.Command {
	var server, token string
	var markdown, showKey bool
	step := stepFlag{index: 1}
	cmd := &cobra.Command{
		Use:   "share TRACE --server URL [--step N]",
		Short: "Upload a trace, and print its permanent link",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			base, err := url.Parse(server)
			if err != nil || base.Host == "" {
				return usagef("--server must be a URL like https://host/prefix, not %q", server)
			}
			trace, err := openTrace(cmd, args[0])
			if err != nil {
				return err
			}
			n, err := step.in(trace)
			if err != nil && cmd.Flags().Changed("step") {
				return err
			}
			var file bytes.Buffer
			if err := trace.Write(&file); err != nil {
				return err
			}
			// The address that a server prints may hold its token.
			token = cmp.Or(token, base.Query().Get("token"), os.Getenv(tokenVariable))
			target := base.JoinPath("api/v1/shares")
			target.RawQuery = "step=" + strconv.Itoa(n)
			reply, err := upload(cmd, target, token, &file)
			if err != nil {
				return err
			}
			if reply.LocalOnly {
				cmd.PrintErrln("warning: the server listens on loopback, so this link works on its machine only")
			}
			if showKey {
				cmd.PrintErrln("Delete-Key:", reply.DeleteKey)
			}
			output := reply.URL + "\n"
			if markdown {
				output = reply.Markdown
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), output)
			return err
		},
	}
	cmd.Flags().StringVar(&server, "server", "", "the server's `URL`")
	cmd.Flags().StringVar(&token, "token", "", "the server's token (default $"+tokenVariable+")")
	cmd.Flags().Var(&step, "step", "the step at which the link opens")
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print the step's diff with the link, for a review")
	cmd.Flags().BoolVar(&showKey, "delete-key", false, "print on stderr the key with which the API deletes the share")
	return cmd
}

// shareReply is a new share, or else a problem's Detail.
type shareReply struct {
	URL, Markdown, DeleteKey, Detail string
	LocalOnly                        bool
}

func upload(cmd *cobra.Command, target *url.URL, token string, file *bytes.Buffer) (reply shareReply, err error) {
	request, err := http.NewRequestWithContext(cmd.Context(), http.MethodPost, target.String(), file)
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
