package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
)

// ImportDir is [Import] for the files that --mlir-print-ir-tree-dir writes.
func ImportDir(ctx context.Context, b *snapshots.Builder, dir fs.FS) error {
	var files []string
	err := fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && path.Ext(name) == ".mlir" {
			files = append(files, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(files, func(a, b string) int { return slices.Compare(counters(a), counters(b)) })
	im := newImporter(ctx, b)
	reader := logReader{emit: im.add, warn: im.warn}
	for _, name := range files {
		f, err := dir.Open(name)
		if err == nil {
			err = errors.Join(reader.read(f), f.Close())
		}
		if err != nil {
			return im.finish("", fmt.Errorf("%s: %w", name, cmp.Or(context.Cause(ctx), err)))
		}
	}
	return im.finish(reader.takeOutput(), nil)
}

// counters returns the numbers that start a file's name, one for each op around the dumped one and one for itself.
// That of an op around it is of that op's latest dump, so 0_cse, of a module, comes before 0_1_cse, of a function.
func counters(file string) []int {
	var numbers []int
	for part := range strings.SplitSeq(path.Base(file), "_") {
		n, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		numbers = append(numbers, n)
	}
	return numbers
}
