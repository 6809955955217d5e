// Package views renders every page and fragment, from models that the routes fill. It is the one renderer of IR and
// diffs: the live debugger, a share and an exported file are made of the same components, and the client in
// web/client only fetches and places what is rendered here.
//
// Start with state.go, which has the rules of the address, and workspace.templ, which puts the debugger's page together
// from its parts. Each part and each [View] is a small type around a [Frame]. Run `go generate` after editing a .templ
// file.
package views

//go:generate go tool templ generate
