// Package views renders every page and fragment. It is the one renderer of IR and diffs: the live
// debugger, a share and an exported file are made of the same components, and the client in
// web/client only fetches and places what is rendered here.
//
// Start with state.go, which is the view as the URL holds it, and workspace.templ, which is the
// debugger's page. Run `go tool templ generate` after editing a .templ file.
package views

//go:generate go tool templ generate
