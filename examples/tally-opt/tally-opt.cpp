// A small compiler with IR Explorer's recorder in it. docs/compilers.md walks through it.
// It has three faults on purpose, each marked FAULT, for the explorer to find.

#include "IRExplorer.h" // from `explorer plugin`

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace tally {

// The dialect.

struct CountType : Type::TypeBase<CountType, Type, TypeStorage> {
  using Base::Base;
  static constexpr StringLiteral name = "tally.count";
};

// An op that is written `%result = name %input by 4`.
template <typename Concrete>
struct ByFactor : Op<Concrete, OpTrait::OneOperand, OpTrait::OneResult, MemoryEffectOpInterface::Trait> {
  using Op<Concrete, OpTrait::OneOperand, OpTrait::OneResult, MemoryEffectOpInterface::Trait>::Op;

  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
  int factor() { return (*this)->template getAttrOfType<IntegerAttr>("factor").getInt(); }

  static Concrete create(OpBuilder &builder, Location location, Value input, int factor) {
    StringAttr name = builder.getStringAttr(Concrete::getOperationName());
    NamedAttribute attribute = builder.getNamedAttr("factor", builder.getI32IntegerAttr(factor));
    return cast<Concrete>(builder.create(location, name, input, input.getType(), attribute));
  }

  static ParseResult parse(OpAsmParser &parser, OperationState &state) {
    OpAsmParser::UnresolvedOperand input;
    int factor = 0;
    if (parser.parseOperand(input) || parser.parseKeyword("by") || parser.parseInteger(factor))
      return failure();
    state.addAttribute("factor", parser.getBuilder().getI32IntegerAttr(factor));
    state.addTypes(CountType::get(parser.getContext()));
    return parser.resolveOperand(input, state.types[0], state.operands);
  }

  void print(OpAsmPrinter &printer) { printer << ' ' << this->getOperand() << " by " << factor(); }

  LogicalResult verify() {
    if (!(*this)->template getAttrOfType<IntegerAttr>("factor") || factor() < 1 || factor() > 255)
      return this->emitOpError("needs a factor from 1 to 255");
    return success();
  }
};

struct ScaleOp : ByFactor<ScaleOp> {
  using ByFactor::ByFactor;
  static StringRef getOperationName() { return "tally.scale"; }
  OpFoldResult fold(ArrayRef<Attribute>) { return factor() == 1 ? getOperand() : Value(); }
};

struct SplitOp : ByFactor<SplitOp> {
  using ByFactor::ByFactor;
  static StringRef getOperationName() { return "tally.split"; }
};

struct TallyDialect : Dialect {
  static StringRef getDialectNamespace() { return "tally"; }

  explicit TallyDialect(MLIRContext *context) : Dialect("tally", context, TypeID::get<TallyDialect>()) {
    addTypes<CountType>();
    addOperations<ScaleOp, SplitOp>();
  }

  Type parseType(DialectAsmParser &parser) const override {
    return parser.parseKeyword("count") ? Type() : CountType::get(getContext());
  }

  void printType(Type, DialectAsmPrinter &printer) const override { printer << "count"; }
};

// --tally-simplify

struct MergeScales : OpRewritePattern<ScaleOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ScaleOp op, PatternRewriter &rewriter) const override {
    auto inner = op.getOperand().getDefiningOp<ScaleOp>();
    if (!inner)
      return rewriter.notifyMatchFailure(op, "its input is not scaled");
    // FAULT: the product may pass 255.
    rewriter.replaceOpWithNewOp<ScaleOp>(op, inner.getOperand(), inner.factor() * op.factor());
    return success();
  }
};

struct SplitOfScale : OpRewritePattern<SplitOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(SplitOp op, PatternRewriter &rewriter) const override {
    // FAULT: no op defines an argument, so this may be null.
    auto scale = dyn_cast<ScaleOp>(op.getOperand().getDefiningOp());
    if (!scale)
      return rewriter.notifyMatchFailure(op, "its input is not scaled");
    if (scale.factor() % op.factor() != 0)
      return rewriter.notifyMatchFailure(op, Twine(op.factor()) + " does not divide " + Twine(scale.factor()));
    rewriter.replaceOpWithNewOp<ScaleOp>(op, scale.getOperand(), scale.factor() / op.factor());
    return success();
  }
};

struct Simplify : PassWrapper<Simplify, OperationPass<>> {
  StringRef getArgument() const override { return "tally-simplify"; }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<MergeScales, SplitOfScale>(&getContext());
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};

// --tally-to-arith

template <typename From, typename To> struct ToArith : ConversionPattern {
  ToArith(const TypeConverter &types, MLIRContext *context)
      : ConversionPattern(types, From::getOperationName(), 1, context) {}

  LogicalResult matchAndRewrite(Operation *op, ArrayRef<Value> inputs,
                                ConversionPatternRewriter &rewriter) const override {
    Value factor = arith::ConstantIntOp::create(rewriter, op->getLoc(), cast<From>(op).factor(), 32);
    rewriter.replaceOpWithNewOp<To>(op, inputs[0], factor);
    return success();
  }
};

struct LowerToArith : PassWrapper<LowerToArith, OperationPass<ModuleOp>> {
  StringRef getArgument() const override { return "tally-to-arith"; }
  StringRef getDescription() const override { return "Make counts into i32"; }
  void getDependentDialects(DialectRegistry &registry) const override { registry.insert<arith::ArithDialect>(); }

  void runOnOperation() override {
    MLIRContext *context = &getContext();
    TypeConverter types;
    types.addConversion([](Type type) { return type; });
    types.addConversion([](CountType type) { return IntegerType::get(type.getContext(), 32); });

    ConversionTarget target(*context);
    target.addIllegalDialect<TallyDialect>();
    // FAULT: arith.divui is missing.
    target.addLegalOp<arith::ConstantOp, arith::MulIOp>();
    target.addDynamicallyLegalOp<func::FuncOp>(
        [&](func::FuncOp f) { return types.isSignatureLegal(f.getFunctionType()); });
    target.addDynamicallyLegalOp<func::ReturnOp>([&](Operation *op) { return types.isLegal(op); });

    RewritePatternSet patterns(context);
    patterns.add<ToArith<ScaleOp, arith::MulIOp>, ToArith<SplitOp, arith::DivUIOp>>(types, context);
    populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns, types);
    populateReturnOpTypeConversionPattern(patterns, types);
    if (failed(applyPartialConversion(getOperation(), target, std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace tally

int main(int argc, char **argv) {
  PassRegistration<tally::Simplify>();
  PassRegistration<tally::LowerToArith>();
  DialectRegistry registry;
  registry.insert<tally::TallyDialect, func::FuncDialect, arith::ArithDialect>();
  irexplorer::registerRecorder(registry);
  return asMainReturnCode(MlirOptMain(argc, argv, "tally-opt", registry));
}
