// Package e2e tests the pages as a user meets them, in Chromium and Firefox against a real server.
//
// browser_test.go has what a user can do. Set EXPLORER_SCREENSHOTS to a folder to keep a picture of each view that the
// tests visit, and EXPLORER_WALK to the number of moves for a long random walk.
package e2e
