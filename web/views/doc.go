// Package views renders every page and fragment. It is the one renderer of IR and diffs: the live
// debugger, a share and an exported file are made of the same components, and the client in
// web/client only fetches and places what is rendered here.
//
// Start with state.go, which is the view as the URL holds it, and workspace.templ, which is the
// debugger's page. Run `go generate` after editing a .templ file. What is counted or read from the
// text for the API too is in web/internal: syntax, flow and survey.
package views

//go:generate go tool templ generate
