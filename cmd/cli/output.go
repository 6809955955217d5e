package cli

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// A checkedWriter remembers the first write that failed, so that no command can overlook one.
type checkedWriter struct {
	io.Writer
	err error
}

func (w *checkedWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	w.err = cmp.Or(w.err, err)
	return n, err
}

// writeOutput fills the file that -o names, which may be "-", through a buffer. A file is written beside its place and
// then renamed, so that a failure leaves what was there. A device or a pipe is written directly. If the file may take
// the place of an input, name that.
func writeOutput(cmd *cobra.Command, path string, fill func(io.Writer) error, inputs ...string) error {
	write := func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		return cmp.Or(fill(buffered), buffered.Flush())
	}
	if path == "-" {
		return write(cmd.OutOrStdout())
	}
	old, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if old != nil && (!old.Mode().IsRegular() || namesDescriptor(path)) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	// After a power cut any other output can be made again, so only the last copy of an input waits for the disk.
	durable := old != nil && slices.ContainsFunc(inputs, func(input string) bool { return isOrHolds(cmd, input, old) })
	if err := replaceFile(followLinks(path), old, durable, write); err != nil {
		if named, ok := errors.AsType[*fs.PathError](err); ok {
			err = named.Err // It names the file beside.
		}
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// namesDescriptor reports whether a path stands for a file that the shell has opened, which must not be swapped.
func namesDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/") ||
		strings.HasPrefix(path, "/proc/")
}

// followLinks returns the file that a path leads to, even if that does not exist yet. Stat has ruled out a cycle.
func followLinks(path string) string {
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if !filepath.IsAbs(target) {
		folder, _ := filepath.Split(path)
		target = folder + target // Join would take ".." back through a linked folder.
	}
	return followLinks(target)
}

func replaceFile(path string, old fs.FileInfo, durable bool, write func(io.Writer) error) error {
	folder, _ := filepath.Split(path)
	file, err := os.OpenFile(folder+".explorer-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // Some file systems have no modes.
	}
	err = write(file)
	if err == nil && durable {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// refuseOverwrite fails if an output is one of the inputs, by whatever name. An input may be "-", or a folder of dumps.
func refuseOverwrite(cmd *cobra.Command, output string, inputs ...string) error {
	target, err := os.Stat(output)
	if output == "-" || err != nil || !target.Mode().IsRegular() {
		return nil
	}
	for _, input := range inputs {
		if isOrHolds(cmd, input, target) {
			return usagef("-o %s names the input, which would be lost: choose another file", output)
		}
	}
	return nil
}

func isOrHolds(cmd *cobra.Command, input string, target fs.FileInfo) (found bool) {
	if stdin, ok := cmd.InOrStdin().(*os.File); ok && input == "-" {
		info, err := stdin.Stat()
		return err == nil && os.SameFile(info, target)
	}
	if info, err := os.Stat(input); err != nil || !info.IsDir() {
		return err == nil && os.SameFile(info, target)
	}
	folder := os.DirFS(input)
	_ = fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, _ error) error {
		info, err := fs.Stat(folder, name)
		found = found || err == nil && filepath.Ext(name) == ".mlir" && os.SameFile(info, target)
		return nil
	})
	return found
}
