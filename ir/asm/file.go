package asm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/irexplorer/irexplorer/internal/work"
	"github.com/irexplorer/irexplorer/ir"
)

// The default limits.
const (
	DefaultMaxInput   = 256 << 20
	DefaultMaxNesting = 512
)

// Config says how to parse.
type Config struct {
	// Registry has the dialects, of which builtin is needed.
	Registry *ir.Registry
	// AllowUnregistered admits, in generic form, dialects that mlir-opt does not know either.
	AllowUnregistered bool
	// SkipVerification admits a module that is not valid, such as one in the middle of a conversion.
	SkipVerification bool
	// MaxInput, in bytes, and MaxNesting take their defaults if 0.
	MaxInput, MaxNesting int
	// Context, if set, stops the parse with its cause once it is done.
	Context context.Context
	// FirstLine is the number of the text's first line, if that is part of a larger file.
	FirstLine int
	// Within, if set, is a file whose aliases and resources the text may use.
	Within *File
	// Constant, if set, gives the hex digits of a large constant that the text has in short form.
	Constant func(short string) (digits string, ok bool)
}

// A File is a parsed module.
type File struct {
	Name string
	// Text is the input, decoded.
	Text     string
	Module   *ir.Op
	Registry *ir.Registry

	external  []resourceGroup
	aliases   map[string]*alias
	resources map[string]*ir.Resource
}

// Decode returns a file's contents as UTF-8, by its byte-order mark if it has one. It refuses more bytes than the
// limit, with an *[ir.Diagnostic].
func Decode(contents string, limit int) (string, error) {
	if len(contents) > limit {
		return "", tooLarge(limit)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), contents)
	return text, err
}

func tooLarge(limit int) error {
	return diagnosticAt(Pos{line: 1}, ir.Error, "the input is larger than the limit of %d bytes (--max-input)", limit)
}

// Parse reads and verifies a module. An error is an *[ir.Diagnostic].
func Parse(name string, data []byte, config Config) (*File, error) {
	return ParseContents(name, string(data), config)
}

// ParseContents is [Parse] for a string, which it does not copy.
func ParseContents(name, contents string, config Config) (*File, error) {
	text, err := Decode(contents, cmp.Or(config.MaxInput, DefaultMaxInput))
	if err != nil {
		return nil, (&File{Name: name}).Locate(err)
	}
	return ParseText(name, text, config)
}

// ParseText is [Parse] for text that is decoded already.
func ParseText(name, text string, config Config) (*File, error) {
	config.MaxInput = min(cmp.Or(config.MaxInput, DefaultMaxInput), math.MaxInt32)
	config.MaxNesting = cmp.Or(config.MaxNesting, DefaultMaxNesting)
	file := &File{Name: name, Registry: config.Registry}
	err := work.Run(func() error { return file.parse(text, config) })
	if err == nil && !config.SkipVerification {
		err = ir.Verify(file.Module, config.Registry)
	}
	if err != nil {
		return nil, file.Locate(err)
	}
	return file, nil
}

// Locate gives the file's name to a diagnostic about its text, and returns err.
func (f *File) Locate(err error) error {
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok {
		for _, each := range append([]*ir.Diagnostic{d}, d.Notes...) {
			each.File = cmp.Or(each.File, f.Name)
		}
	}
	return err
}

func (f *File) parse(text string, config Config) (err error) {
	start := Pos{line: int32(max(config.FirstLine, 1))}
	if len(text) > config.MaxInput {
		return tooLarge(config.MaxInput)
	}
	if strings.HasPrefix(text, "ML\xefR") {
		return diagnosticAt(start, ir.Error,
			"this is MLIR bytecode, not text; convert it with `mlir-opt FILE -o FILE.mlir`, "+
				"or run your own compiler (--compiler)")
	}
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case bailout:
			err = explainOtherFormat(text, reason.diagnostic)
		default:
			panic(reason)
		}
	}()
	p := newParser(f, text, config)
	f.aliases, f.resources = p.aliases, p.resources
	if config.Within != nil {
		maps.Copy(p.resources, config.Within.resources)
	}
	p.sharedState = &sharedState{}
	defer p.ended.Store(true)
	p.resumeAt(start)
	f.Text, f.Module = text, p.module()
	return nil
}

// module reads the whole text. Its ops go into a module, unless they are one.
func (p *Parser) module() *ir.Op {
	body := ir.NewBlock()
	p.inRegion(func() {
		for p.tok.kind != tokEOF {
			switch {
			case p.tok.kind == tokHash || p.tok.kind == tokBang:
				p.defineAlias()
			case p.At("{-#"):
				p.metadata()
			default:
				p.operations(body, 0)
			}
		}
		p.checkAllDefined()
	})
	p.resolveLateLocs()
	def := p.config.Registry.Op("builtin.module")
	if only := body.First(); only.Is(def) && only == body.Last() {
		only.Remove()
		return only
	}
	module := ir.NewOp(&ir.State{Def: def, Loc: ir.FileLoc{File: p.file.Name}})
	module.Region(0).Append(body)
	return module
}

// explainOtherFormat rewords the error in a text that is not MLIR at all.
func explainOtherFormat(text string, d *ir.Diagnostic) *ir.Diagnostic {
	const sample = 1 << 16
	head := text[:min(len(text), sample)]
	switch {
	case strings.HasPrefix(text, "BC\xc0\xde"):
		d.Message = "this is LLVM bitcode, not MLIR; convert it with `mlir-translate --import-llvm FILE`"
	case regexp.MustCompile(
		`(?m)^(; ModuleID|source_filename =|target (datalayout|triple) =|(define|declare) .*@.*\()`).MatchString(head):
		d.Message = "this is LLVM's textual IR, not MLIR; convert it with `mlir-translate --import-llvm FILE`"
	case regexp.MustCompile(`(?m)^// (-----//|\*\*\*) IR Dump `).MatchString(head):
		d.Message += "; this looks like a log of IR dumps, which `explorer import` reads"
	}
	return d
}

// upstreamDialects are those that mlir-opt 22 knows, and so reads without --allow-unregistered-dialect.
const upstreamDialects = "acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization builtin cf " +
	"complex " +
	"dlti emitc func gpu index irdl linalg llvm math memref ml_program mpi nvgpu nvvm omp pdl pdl_interp ptr quant " +
	"rocdl scf shape shard smt sparse_tensor spirv tensor tosa transform ub vector wasmssa x86vector xegpu xevm"

func isUpstream(dialect string) bool {
	return slices.Contains(strings.Fields(upstreamDialects), dialect)
}

// checkForeign refuses what belongs to an unknown dialect, unless that is allowed.
func (p *Parser) checkForeign(pos Pos, dialect string) {
	if !p.config.AllowUnregistered && p.config.Registry.Dialect(dialect) == nil && !isUpstream(dialect) {
		fail(pos, "the dialect '%s' is not registered; pass --allow-unregistered-dialect to carry it as written",
			dialect)
	}
}

func (p *Parser) unknownCustomOp(name string) string {
	const waysOn = "print the IR with --mlir-print-op-generic, run your own compiler (--compiler), " +
		"or import a log of its --mlir-print-ir-after-all"
	dialect, _, dotted := strings.Cut(name, ".")
	switch d := p.config.Registry.Dialect(dialect); {
	case !dotted || d != nil && !d.Partial:
		return fmt.Sprintf("there is no op '%s'%s", name, p.opHint(name))
	case d != nil:
		return fmt.Sprintf(
			"'%s' is not among the built-in ops of the dialect '%s', so its custom syntax cannot be read: %s%s",
			name, dialect, waysOn, p.opHint(name))
	}
	hint := ""
	if _, mnemonic, _ := strings.Cut(name, "."); !isUpstream(dialect) &&
		strings.HasSuffix(p.opHint(name), "."+mnemonic+"'?") {
		hint = p.opHint(name)
	}
	return fmt.Sprintf("the dialect '%s' is not built in, so the custom syntax of '%s' cannot be read: %s%s", dialect,
		name, waysOn, hint)
}

// OpAt returns the first op that starts on a line of the text, or nil.
func (f *File) OpAt(line int) *ir.Op {
	for op := range f.Module.PreOrder() {
		if int(op.Pos.Line) == line && line > 0 {
			return op
		}
	}
	return nil
}
