// Release cross-builds the explorer into one archive for each platform. From the repository's root:
//
//	go run ./internal/tools/release FOLDER
package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./internal/tools/release FOLDER")
	}
	for _, platform := range platforms {
		if err := release(platform, os.Args[1]); err != nil {
			log.Fatalf("%s: %v", platform, err)
		}
	}
}

func release(platform, folder string) error {
	system, arch, _ := strings.Cut(platform, "/")
	contents, err := os.MkdirTemp("", "release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(contents)
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", contents, "./cmd/explorer")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := errors.Join(build.Run(), os.CopyFS(filepath.Join(contents, "docs"), os.DirFS("docs")),
		os.MkdirAll(folder, 0o777)); err != nil {
		return err
	}
	for _, name := range []string{"README.md", "LICENSE", "NOTICES.txt"} {
		text, err := os.ReadFile(name)
		if err = errors.Join(err, os.WriteFile(filepath.Join(contents, name), text, 0o644)); err != nil {
			return err
		}
	}
	extension, pack := ".tar.gz", packTar
	if system == "windows" {
		extension, pack = ".zip", packZip
	}
	archive, err := os.Create(filepath.Join(folder, "explorer-"+system+"-"+arch+extension))
	if err != nil {
		return err
	}
	fmt.Println(archive.Name())
	return errors.Join(pack(archive, os.DirFS(contents)), archive.Close())
}

func packTar(w io.Writer, contents fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(contents), archive.Close(), compressed.Close())
}

func packZip(w io.Writer, contents fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(contents), archive.Close())
}
