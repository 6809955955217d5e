package llvm

import (
	"strings"

	"github.com/irexplorer/irexplorer/ir"
)

// numbered counts keywords up from first. A - skips a number.
func numbered(first uint64, keywords string) []ir.EnumCase {
	return casesBy(keywords, func(i int) uint64 { return first + uint64(i) })
}

// bitCases gives keywords one bit each, from the lowest. A - skips a bit.
func bitCases(keywords string) []ir.EnumCase {
	return casesBy(keywords, func(i int) uint64 { return 1 << i })
}

func casesBy(keywords string, value func(int) uint64) []ir.EnumCase {
	var cases []ir.EnumCase
	for i, keyword := range strings.Fields(keywords) {
		if keyword != "-" {
			cases = append(cases, ir.EnumCase{Keyword: keyword, Value: value(i)})
		}
	}
	return cases
}

func attrEnum(mnemonic, keywords string) *ir.Enum {
	return &ir.Enum{Name: "llvm." + mnemonic, Cases: numbered(0, keywords)}
}

func storedEnum(name, keywords string) *ir.Enum {
	return &ir.Enum{Name: name, Cases: numbered(0, keywords), Storage: ir.I64}
}

// The enums that are attributes of their own.
var (
	linkage = attrEnum("linkage",
		"external available_externally linkonce linkonce_odr weak weak_odr appending internal private extern_weak "+
			"common")
	tailCall     = attrEnum("tailcallkind", "none tail musttail notail")
	framePointer = attrEnum("framePointerKind", "none non-leaf all reserved non-leaf-no-reserve")
	unwindTable  = attrEnum("uwtableKind", "none sync async")
	convention   = attrEnum("cconv", `ccc fastcc coldcc cc_10 cc_11 anyregcc preserve_mostcc preserve_allcc swiftcc
		swifttailcc cxx_fast_tlscc tailcc cfguard_checkcc win64cc hhvmcc hhvm_ccc intel_ocl_bicc m68k_intrcc
		x86_stdcallcc x86_fastcallcc x86_thiscallcc x86_vectorcallcc x86_regcallcc x86_intrcc x86_64_sysvcc
		arm_apcscc arm_aapcscc arm_aapcs_vfpcc aarch64_vectorcallcc aarch64_sve_vectorcallcc
		avr_intrcc avr_builtincc msp430_intrcc msp430_builtincc wasm_emscripten_invokecc
		ptx_kernelcc ptx_devicecc spir_funccc spir_kernelcc
		amdgpu_kernelcc amdgpu_gfxcc amdgpu_vscc amdgpu_gscc amdgpu_cscc amdgpu_hscc amdgpu_lscc amdgpu_escc`)
	fastmath = &ir.Enum{Name: "llvm.fastmath", Separator: ", ", Cases: append(
		[]ir.EnumCase{{Keyword: "none"}, {Keyword: "fast", Value: 127}},
		bitCases("nnan ninf nsz arcp contract afn reassoc")...)}
)

// The enums that are stored as integers.
var (
	intPredicate   = storedEnum("integer comparisons", "eq ne slt sle sgt sge ult ule ugt uge")
	floatPredicate = storedEnum("float comparisons",
		"_false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno _true")
	ordering       = storedEnum("atomic orderings", "not_atomic unordered monotonic - acquire release acq_rel seq_cst")
	atomicOperator = storedEnum("atomic operations",
		`xchg add sub _and nand _or _xor max min umax umin fadd fsub fmax fmin
		uinc_wrap udec_wrap usub_cond usub_sat fmaximum fminimum`)
	comdatKind   = storedEnum("comdat kinds", "any exactmatch largest nodeduplicate samesize")
	asmDialect   = storedEnum("assembly dialects", "att intel")
	roundingMode = storedEnum("rounding modes", "towardzero tonearest upward downward tonearestaway - - dynamic")
	fpExceptions = storedEnum("exception behaviours", "ignore maytrap strict")
	// The first case of these two has no keyword.
	visibility  = &ir.Enum{Name: "visibilities", Storage: ir.I64, Cases: ir.Cases("", "hidden", "protected")}
	unnamedAddr = &ir.Enum{Name: "address kinds", Storage: ir.I64, Cases: ir.Cases("", "local_unnamed_addr",
		"unnamed_addr")}

	overflow = &ir.Enum{Name: "overflow flags", Storage: ir.I32, Separator: ", ", Cases: numbered(0, "none nsw nuw")}
	noWrap   = &ir.Enum{Name: "pointer arithmetic flags", Storage: ir.I32, Separator: "|", Cases: append(
		numbered(0, "none - - inbounds"), bitCases("inbounds_flag nusw nuw")...)}
)

// keywordOf returns the keyword of one of op's enum attributes.
func keywordOf(op *ir.Op, name string) string {
	keyword, _ := op.Def().AttrSpec(name).Kind.Enum.Keywords(uint64(op.IntAttr(name)))
	return keyword
}
