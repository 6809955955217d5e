// Package static embeds the scripts and the stylesheet that `npm run build` makes of web/client.
// They are committed, so that building the explorer needs only Go.
package static

import "embed"

// Files holds the bundles, the stylesheet and the icon.
//
//go:embed *.js *.css *.svg
var Files embed.FS
