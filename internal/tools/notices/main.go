// Notices writes NOTICES.txt: the licence of each Go module in the binary and each npm package in the bundle.
// It needs `npm ci` to have run.
package main

//go:generate go run .

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func main() {
	folders := map[string]string{} // by name and version
	if err := cmp.Or(os.Chdir("../../.."), addModules(folders), addPackages(folders)); err != nil {
		log.Fatal(err)
	}
	notices := "IR Explorer is built with Go (BSD-3-Clause, Copyright 2009 The Go Authors) and contains the " +
		"following software.\n"
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		text, err := licences(folders[name])
		if err != nil {
			log.Fatal(err)
		}
		notices += fmt.Sprintf("\n%s\n%s\n%[1]s\n%[3]s", strings.Repeat("=", 100), name, text)
	}
	if err := os.WriteFile("NOTICES.txt", []byte(notices), 0o666); err != nil {
		log.Fatal(err)
	}
}

func addModules(folders map[string]string) error {
	for _, system := range []string{"linux", "darwin", "windows"} {
		list := exec.Command("go", "list", "-deps", "-f",
			"{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}", "./cmd/explorer")
		list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOARCH=amd64", "GOOS="+system), os.Stderr
		output, err := list.Output()
		if err != nil {
			return err
		}
		for line := range strings.Lines(string(output)) {
			if name, folder, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
				folders[name] = folder
			}
		}
	}
	return nil
}

func addPackages(folders map[string]string) error {
	var lock struct {
		Packages map[string]struct {
			Version string
			Dev     bool
		}
	}
	data, err := os.ReadFile("package-lock.json")
	if err = cmp.Or(err, json.Unmarshal(data, &lock)); err != nil {
		return err
	}
	for folder, p := range lock.Packages {
		if folder != "" && !p.Dev {
			folders[strings.TrimPrefix(folder, "node_modules/")+" "+p.Version+" (in the browser's bundle)"] = folder
		}
	}
	return nil
}

func licences(folder string) (all string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if !entry.IsDir() && regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`).MatchString(entry.Name()) {
			text, readErr := os.ReadFile(filepath.Join(folder, entry.Name()))
			all, err = all+"\n"+strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n"))+"\n", cmp.Or(err,
				readErr)
		}
	}
	if err == nil && all == "" {
		err = fmt.Errorf("%s has no licence file", folder)
	}
	return all, err
}
