package gpu

import (
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// The ops here call a device's library of sparse matrices. They are read and verified, and have unknown effects.

var (
	transposeModes = &ir.Enum{Name: "gpu.mat_transpose_mode", Spaced: true, Cases: ir.Cases(
		"NON_TRANSPOSE", "TRANSPOSE", "CONJUGATE_TRANSPOSE")}
	pruningModes = &ir.Enum{Name: "gpu.prune_2to4_spmat_flag", Spaced: true, Cases: ir.Cases(
		"NONE", "PRUNE_ONLY", "PRUNE_AND_CHECK")}
	productPhases = &ir.Enum{Name: "gpu.spgemm_work_estimation_or_compute_kind", Spaced: true, Cases: ir.Cases(
		"WORK_ESTIMATION", "COMPUTE")}
)

// A libraryCall lists its operands and results by name. The first letter of a name gives the type: i an index, m a
// memref, s a sparse matrix, d a dense tensor and p the state of a product. A name in the plural is a list.
type libraryCall struct{ name, summary, operands, results, format string }

const (
	withModeA     = " (`{` $modeA^ `}`)? `,` "
	withModeB     = " (`{` $modeB^ `}`)? `,` "
	intoType      = " `into` $computeType"
	threeSizesOf  = "$iRowCount `,` $iColumnCount `,` $iNonZero `,` "
	threeArraysOf = "$mFirst `,` $mSecond `,` $mData attr-dict `:` type($mFirst) `,` type($mSecond) `,` type($mData)"
	sizesAndData  = "iRowCount iColumnCount iNonZero mFirst mSecond mData"
)

var libraryCalls = []libraryCall{
	{"create_dn_tensor", "Makes a dense tensor of a memref.", "mData iDims", "dResult",
		"$mData `,` $iDims attr-dict `:` type($iDims) `into` type($mData)"},
	{"destroy_dn_tensor", "Releases a dense tensor.", "dA", "", "$dA attr-dict"},
	{"create_coo", "Makes a sparse matrix of coordinates.", sizesAndData, "sResult", threeSizesOf + threeArraysOf},
	{"create_csr", "Makes a sparse matrix of compressed rows.", sizesAndData, "sResult", threeSizesOf + threeArraysOf},
	{"create_csc", "Makes a sparse matrix of compressed columns.", sizesAndData, "sResult",
		threeSizesOf + threeArraysOf},
	{"create_coo_aos", "Makes a sparse matrix of pairs of coordinates.",
		"iRowCount iColumnCount iNonZero mFirst mData", "sResult",
		threeSizesOf + "$mFirst `,` $mData attr-dict `:` type($mFirst) `,` type($mData)"},
	{"create_bsr", "Makes a sparse matrix of compressed rows of blocks.",
		"iRowCount iColumnCount iNonZero iHeight iWidth mFirst mSecond mData", "sResult",
		threeSizesOf + "$iHeight `,` $iWidth `,` " + threeArraysOf},
	{"create_2to4_spmat", "Makes a matrix in which two of every four elements are zero.",
		"iRowCount iColumnCount mData", "sResult",
		"`{` $pruneFlag `}` $iRowCount `,` $iColumnCount `,` $mData attr-dict `:` type($mData)"},
	{"destroy_sp_mat", "Releases a sparse matrix.", "sA", "", "$sA attr-dict"},
	{"spmat_get_size", "The sizes of a sparse matrix.", "sA", "iRowCount iColumnCount iNonZero", "$sA attr-dict"},
	{"set_csr_pointers", "Gives a sparse matrix its arrays.", "sA mFirst mSecond mData", "",
		"$sA `,` " + threeArraysOf},
	{"spmv_buffer_size", "The room that gpu.spmv needs.", "sA dX dY", "iSize",
		"$sA" + withModeA + "$dX `,` $dY attr-dict" + intoType},
	{"spmv", "Multiplies a sparse matrix and a vector.", "sA dX dY mRoom", "",
		"$sA" + withModeA + "$dX `,` $dY `,` $mRoom attr-dict `:` type($mRoom)" + intoType},
	{"spmm", "Multiplies a sparse matrix and a dense one.", "sA dB dC mRooms", "",
		"$sA" + withModeA + "$dB" + withModeB + "$dC `,` $mRooms attr-dict `:` type($mRooms)" + intoType},
	{"sddmm_buffer_size", "The room that gpu.sddmm needs.", "dA dB sC", "iSize",
		"$dA" + withModeA + "$dB" + withModeB + "$sC attr-dict" + intoType},
	{"sddmm", "Multiplies two dense matrices where a sparse one has elements.", "dA dB sC mRoom", "",
		"$dA" + withModeA + "$dB" + withModeB + "$sC `,` $mRoom attr-dict `:` type($mRoom)" + intoType},
	{"spgemm_create_descr", "Starts a product of two sparse matrices.", "", "pResult", "attr-dict"},
	{"spgemm_destroy_descr", "Ends a product of two sparse matrices.", "pState", "", "$pState attr-dict"},
	{"spgemm_work_estimation_or_compute", "Prepares or computes a product of two sparse matrices.",
		"pState sA sB sC iSize mRoom", "iNewSize", "`{` $kind `}` $sA" + withModeA + "$sB" + withModeB +
			"$sC `,` $pState `,` $iSize `,` $mRoom attr-dict `:` $computeType `into` type($mRoom)"},
	{"spgemm_copy", "Stores a product of two sparse matrices.", "pState sA sB sC", "",
		"$sA" + withModeA + "$sB" + withModeB + "$sC `,` $pState attr-dict `:` $computeType"},
}

func registerLibraryCalls(d *ir.Dialect) {
	handle := func(name string) ir.TypeKind { return ir.Exactly(ir.OpaqueType{Text: "gpu.sparse." + name}) }
	kinds := map[byte]ir.TypeKind{
		'i': ir.IndexOnly, 'm': ir.RankedMemRef,
		's': handle("spmat_handle"), 'd': handle("dntensor_handle"), 'p': handle("spgemmop_handle"),
	}
	attrs := []ir.AttrSpec{
		{Name: "modeA", Kind: transposeModes.Kind(), Default: transposeModes.Attr(0)},
		{Name: "modeB", Kind: transposeModes.Kind(), Default: transposeModes.Attr(0)},
		{Name: "pruneFlag", Kind: pruningModes.Kind(), Default: pruningModes.Attr(2)},
		{Name: "kind", Kind: productPhases.Kind()},
		{Name: "computeType", Kind: ir.TypeAttrKind},
	}
	for _, call := range libraryCalls {
		def := &ir.OpDef{Name: "gpu." + call.name, Summary: call.summary, Format: "` ` `` " + call.format}
		if call.format == "attr-dict" {
			def.Format = call.format
		}
		for name := range strings.FieldsSeq(call.operands) {
			spec := ir.One(name, kinds[name[0]])
			if strings.HasSuffix(name, "s") {
				spec.Arity, def.Traits = ir.ZeroOrMore, ir.SegmentedOperands
			}
			def.Operands = append(def.Operands, spec)
		}
		var names []string
		for name := range strings.FieldsSeq(call.results) {
			def.Results = append(def.Results, ir.One(name, kinds[name[0]]))
			names = append(names, strings.ToLower(name[1:]))
		}
		if len(names) > 0 {
			def.Attach(asm.NamedResults(append(names, token.Name)...))
		}
		for _, attr := range attrs {
			if strings.Contains(call.format, "$"+attr.Name) {
				def.Attrs = append(def.Attrs, attr)
			}
		}
		d.Add(async(def), asyncSyntax)
	}
}
