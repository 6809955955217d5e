// Package e2e tests the pages as a user meets them, in Chromium against a real server.
//
// Set EXPLORER_SCREENSHOTS to a folder to keep a picture of each view that the tests visit.
package e2e
