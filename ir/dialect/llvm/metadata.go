package llvm

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// A schema declares shapes in a short notation: "line:count32 scope:node! elements:node*" lists each field's name and
// spelling, with ! if it is required and * if it repeats. A spelling that is not in the schema is a record's mnemonic.
type schema struct {
	spellings map[string]spelling
	syntax    map[string]func(*asm.Parser) ir.Attr
}

func (sc *schema) add(s shape, fields string) {
	for declaration := range strings.FieldsSeq(fields) {
		name, kind, _ := strings.Cut(declaration, ":")
		spelled, ok := sc.spellings[strings.TrimRight(kind, "*!")]
		if !ok {
			spelled = recordOf(strings.TrimRight(kind, "*!"))
		}
		if strings.Contains(kind, "*") {
			spelled = spelled.repeated()
		}
		s.fields = append(s.fields, field{name, strings.HasSuffix(kind, "!"), spelled})
	}
	sc.syntax[s.mnemonic] = s.parse
}

func (sc *schema) inline(mnemonic, fields string) { sc.add(shape{mnemonic: mnemonic}, fields) }

func (sc *schema) aliased(mnemonic, fields string) {
	sc.add(shape{mnemonic: mnemonic, aliased: true}, fields)
}

func (sc *schema) tuple(mnemonic, fields string) {
	sc.add(shape{mnemonic: mnemonic, separator: ", "}, fields)
}

var anyInteger = ofKind(ir.AttrOfKind[ir.IntAttr]("an integer"))

// vscaleRange stands apart since llvm.func has a syntax of its own for it.
var vscaleRange = &shape{
	mnemonic: "vscale_range", fields: []field{{"minRange", true, anyInteger}, {"maxRange", true, anyInteger}},
}

func parseText(p *asm.Parser) ir.Attr { return ir.String(p.StringLiteral()) }

func attrSyntax() map[string]func(*asm.Parser) ir.Attr {
	text, unsigned := spelling{parse: parseText, print: (*ir.Text).Attr}, integerOf(ir.IntWithSign(64, ir.Unsigned))
	unsigned32 := integerOf(ir.IntWithSign(32, ir.Unsigned))
	node := ir.AttrOfKind[*record]("a node of LLVM's metadata")
	sc := &schema{
		syntax: map[string]func(*asm.Parser) ir.Attr{"di_expression": parseExpression, "constant_range": parseRange},
		spellings: map[string]spelling{
			"any":      ofKind(ir.AnyAttr),
			"text":     text,
			"texts":    text.within("[", "]"),
			"number":   unsigned,
			"count":    unsigned.withZero(ir.IntOf(ir.IntWithSign(64, ir.Unsigned), 0)),
			"number32": unsigned32,
			"count32":  unsigned32.withZero(ir.IntOf(ir.IntWithSign(32, ir.Unsigned), 0)),
			"signed":   integerOf(ir.I64),
			"integer":  anyInteger,
			"bool":     ofKind(ir.BoolKind),
			"flag":     ofKind(ir.BoolKind).withZero(ir.False),
			"type":     ofKind(ir.TypeAttrKind),
			"symbol":   ofKind(ir.FlatSymbolKind),
			"distinct": ofKind(ir.AttrOfKind[*ir.DistinctAttr]("a distinct attribute")),
			"loc":      ofKind(ir.AttrOfKind[*ir.FusedLoc]("a fused location")),
			"node":     ofKind(node),
			"expr":     stripped(expressionKind),
		},
	}
	for _, constant := range []marker{undefined, poison, zero} {
		sc.syntax[constant.name] = func(*asm.Parser) ir.Attr { return constant }
	}
	sc.debugInfo()
	sc.loopHints()
	sc.aliasInfo()
	sc.symbolFacts()
	return sc.syntax
}

func (sc *schema) debugInfo() {
	for name, prefix := range map[string]string{
		"tag": "DW_TAG_", "encoding": "DW_ATE_", "language": "DW_LANG_", "cc": "DW_CC_",
	} {
		sc.spellings[name] = dwarfName(prefix)
	}
	sc.spellings["emission"] = oneOf("None Full LineTablesOnly DebugDirectivesOnly")
	sc.spellings["nameTable"] = oneOf("Default GNU None Apple").withZero(ir.String("Default"))
	sc.spellings["flags"] = flagSet(slices.Concat(
		numbered(0, "Zero - - Public"),
		bitCases(`Private Protected FwdDecl AppleBlock ReservedBit4 Virtual Artificial Explicit Prototyped
		ObjcClassComplete
			ObjectPointer Vector StaticMember LValueReference RValueReference ExportSymbols SingleInheritance -
			IntroducedVirtual
			BitField NoReturn - TypePassByValue TypePassByReference EnumClass Thunk NonTrivial BigEndian LittleEndian
			AllCallsDescribed`),
		bitCases("Bit0 Bit1"), numbered(1<<16, "MultipleInheritance"), numbered(1<<16, "VirtualInheritance")))
	sc.spellings["subprogramFlags"] = flagSet(bitCases(
		"Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive MainSubprogram Deleted - " +
			"ObjCDirect"))

	sc.add(shape{mnemonic: "di_file", aliased: true, separator: " in "}, "name:text! directory:text!")
	sc.add(shape{mnemonic: "di_null_type", aliased: true, bare: true}, "")
	sc.aliased("di_compile_unit", `id:distinct! sourceLanguage:language! file:di_file! producer:text isOptimized:bool!
		emissionKind:emission! nameTableKind:nameTable splitDebugFilename:text`)
	sc.aliased("di_basic_type", "tag:tag name:text sizeInBits:count encoding:encoding")
	sc.aliased("di_derived_type",
		`tag:tag name:text baseType:node sizeInBits:count alignInBits:count32 offsetInBits:count
		dwarfAddressSpace:number32 extraData:node`)
	sc.aliased("di_composite_type",
		`recId:distinct isRecSelf:flag tag:tag name:text file:di_file line:count32 scope:node
		baseType:node flags:flags sizeInBits:count alignInBits:count dataLocation:expr rank:expr allocated:expr
		associated:expr elements:node*`)
	sc.aliased("di_string_type", `tag:tag name:text sizeInBits:count alignInBits:count32 stringLength:node
		stringLengthExp:expr stringLocationExp:expr encoding:encoding`)
	sc.aliased("di_subroutine_type", "callingConvention:cc types:node*")
	sc.inline("di_subrange", "count:any lowerBound:any upperBound:any stride:any")
	sc.inline("di_generic_subrange", "count:any lowerBound:any! upperBound:any stride:any!")
	sc.aliased("di_subprogram",
		`recId:distinct isRecSelf:flag id:distinct compileUnit:di_compile_unit scope:node name:text
		linkageName:text file:di_file line:count32 scopeLine:count32 subprogramFlags:subprogramFlags
		type:di_subroutine_type
		retainedNodes:node* annotations:node*`)
	sc.aliased("di_lexical_block", "scope:node! file:di_file line:count32 column:count32")
	sc.aliased("di_lexical_block_file", "scope:node! file:di_file discriminator:number32!")
	sc.aliased("di_namespace", "name:text scope:node exportSymbols:bool!")
	sc.aliased("di_module",
		"file:di_file scope:node name:text configMacros:text includePath:text apinotes:text line:count32 isDecl:flag")
	sc.aliased("di_common_block", "scope:node! decl:di_global_variable name:text! file:di_file line:count32")
	sc.aliased("di_imported_entity",
		"tag:tag scope:node! entity:node! file:di_file line:count32 name:text elements:node*")
	sc.aliased("di_local_variable",
		"scope:node! name:text file:di_file line:count32 arg:count32 alignInBits:count32 type:node flags:flags")
	sc.aliased("di_global_variable", `scope:node name:text linkageName:text file:di_file! line:number32! type:node!
		isLocalToUnit:flag isDefined:flag alignInBits:count32`)
	sc.aliased("di_global_variable_expression", "var:di_global_variable! expr:expr")
	sc.aliased("di_label", "scope:node! name:text file:di_file line:count32")
	sc.inline("di_annotation", "name:text! value:text!")
}

func (sc *schema) loopHints() {
	sc.spellings["loop"] = recordOf("loop_annotation")
	sc.aliased("loop_annotation", `disableNonforced:bool vectorize:loop_vectorize interleave:loop_interleave
		unroll:loop_unroll unrollAndJam:loop_unroll_and_jam licm:loop_licm distribute:loop_distribute
		pipeline:loop_pipeline
		peeled:loop_peeled unswitch:loop_unswitch mustProgress:bool isVectorized:bool startLoc:loc endLoc:loc
		parallelAccesses:access_group*`)
	sc.aliased("loop_vectorize", `disable:bool predicateEnable:bool scalableEnable:bool width:integer
		followupVectorized:loop followupEpilogue:loop followupAll:loop`)
	sc.aliased("loop_interleave", "count:integer!")
	sc.aliased("loop_unroll", `disable:bool count:integer runtimeDisable:bool full:bool followupUnrolled:loop
		followupRemainder:loop followupAll:loop`)
	sc.aliased("loop_unroll_and_jam", `disable:bool count:integer followupOuter:loop followupInner:loop
		followupRemainderOuter:loop followupRemainderInner:loop followupAll:loop`)
	sc.aliased("loop_licm", "disable:bool versioningDisable:bool")
	sc.aliased("loop_distribute",
		"disable:bool followupCoincident:loop followupSequential:loop followupFallback:loop followupAll:loop")
	sc.aliased("loop_pipeline", "disable:bool initiationinterval:integer")
	sc.aliased("loop_peeled", "count:integer")
	sc.aliased("loop_unswitch", "partialDisable:bool")
}

func (sc *schema) aliasInfo() {
	sc.aliased("access_group", "id:distinct!")
	sc.aliased("alias_scope_domain", "id:any! description:text")
	sc.aliased("alias_scope", "id:any! domain:alias_scope_domain! description:text")
	sc.add(shape{mnemonic: "tbaa_root", aliased: true, bare: true}, "id:text")
	sc.tuple("tbaa_member", "typeDesc:node! offset:signed!")
	sc.spellings["members"] = recordOf("tbaa_member").within("{", "}")
	sc.aliased("tbaa_type_desc", "id:text! members:members!")
	sc.aliased("tbaa_tag", "base_type:tbaa_type_desc! access_type:tbaa_type_desc! offset:signed! constant:flag")
	sc.inline("dereferenceable", "bytes:number! mayBeNull:flag")
	sc.add(shape{mnemonic: "mmra_tag", aliased: true, separator: ":"}, "prefix:text! suffix:text!")
}

func (sc *schema) symbolFacts() {
	sc.spellings["access"] = oneOf("none read write readwrite")
	sc.inline("memory_effects",
		"other:access! argMem:access! inaccessibleMem:access! errnoMem:access! targetMem0:access! targetMem1:access!")
	sc.tuple("target_features", "features:texts!")
	sc.inline("target", "triple:text! chip:text! features:target_features")
	sc.syntax[vscaleRange.mnemonic] = vscaleRange.parse
	sc.inline("vec_type_hint", "hint:type! is_signed:flag")
	sc.tuple("mlir.workgroup_attribution", "num_elements:integer! element_type:type!")
	sc.tuple("address_space", "space:number!")
	sc.inline("blocktag", "id:number32!")
	sc.inline("blockaddress", "function:symbol! tag:blocktag!")

	sc.spellings["behavior"] = oneOf("error warning require override append append_unique max min")
	sc.spellings["profile"] = oneOf("SampleProfile InstrProf CSInstrProf")
	sc.tuple("mlir.module_flag", "behavior:behavior! key:text! value:any!")
	sc.tuple("dependent_libraries", "libs:text*")
	sc.inline("cgprofile_entry", "from:symbol to:symbol count:number!")
	sc.inline("profile_summary_detailed", "cut_off:number32! min_count:number! num_counts:number32!")
	sc.inline("profile_summary", `format:profile! total_count:number! max_count:number! max_internal_count:number!
		max_function_count:number! num_counts:number! num_functions:number! is_partial_profile:number
		partial_profile_ratio:any detailed_summary:profile_summary_detailed*!`)
}
