package ir

import (
	"math"
	"math/bits"
	"slices"
)

// Dynamic is a size, stride or offset that is known only at run time, printed as ?.
const Dynamic int64 = math.MinInt64

// A ShapedType is a vector, tensor or memref.
type ShapedType interface {
	Type
	// Dims returns the shape and element type.
	Dims() *Shaped
	// With returns the same kind of type with another shape and element type.
	With(shape []int64, elem Type) ShapedType
}

// Shaped is what vectors, tensors and memrefs share.
type Shaped struct {
	TypeBase
	Shape    []int64
	Elem     Type
	Unranked bool
}

// Dims returns s, for the types that embed it.
func (s *Shaped) Dims() *Shaped { return s }

// Rank is the number of dimensions.
func (s *Shaped) Rank() int { return len(s.Shape) }

// IsStatic reports whether the rank and every size are known.
func (s *Shaped) IsStatic() bool { return !s.Unranked && !slices.Contains(s.Shape, Dynamic) }

// NumDynamic counts the sizes that are not known.
func (s *Shaped) NumDynamic() int {
	n := 0
	for _, size := range s.Shape {
		if size == Dynamic {
			n++
		}
	}
	return n
}

// NumElements is the product of a static shape's sizes. It saturates at math.MaxInt64.
func (s *Shaped) NumElements() int64 {
	if slices.Contains(s.Shape, 0) {
		return 0
	}
	n := uint64(1)
	for _, size := range s.Shape {
		high, low := bits.Mul64(n, uint64(size))
		if high != 0 || low > math.MaxInt64 {
			return math.MaxInt64
		}
		n = low
	}
	return int64(n)
}

func (s *Shaped) print(w *Text) {
	if s.Unranked {
		w.Str("*x")
	}
	for _, size := range s.Shape {
		w.dim(size)
		w.Str("x")
	}
	w.Type(s.Elem)
}

// VectorType is vector<4x[8]xf32>.
type VectorType struct {
	Shaped
	// Scalable has a flag for each dimension, or is nil if none is scalable.
	Scalable []bool
}

// TensorType is tensor<4x?xf32> or tensor<*xf32>.
type TensorType struct {
	Shaped
	Encoding Attr
}

// MemRefType is memref<4x?xf32, layout, space> or memref<*xf32, space>.
type MemRefType struct {
	Shaped
	// Layout is a [MapAttr] or a *[StridedLayout], or nil for the identity.
	Layout Attr
	// Space is nil for the default memory space.
	Space Attr
}

// Vector returns a vector type of fixed size.
func Vector(shape []int64, elem Type) *VectorType { return ScalableVector(shape, nil, elem) }

// ScalableVector returns a vector type whose flagged dimensions are scalable.
func ScalableVector(shape []int64, scalable []bool, elem Type) *VectorType {
	if !slices.Contains(scalable, true) {
		scalable = nil
	}
	return Unique(&VectorType{Shaped{Shape: frozen(shape), Elem: elem}, frozen(scalable)})
}

// Tensor returns a ranked tensor type. The encoding may be nil.
func Tensor(shape []int64, elem Type, encoding Attr) *TensorType {
	return Unique(&TensorType{Shaped{Shape: frozen(shape), Elem: elem}, encoding})
}

// UnrankedTensor returns tensor<*xelem>.
func UnrankedTensor(elem Type) *TensorType {
	return Unique(&TensorType{Shaped: Shaped{Elem: elem, Unranked: true}})
}

// MemRef returns a ranked memref type. Layout and space may be nil.
func MemRef(shape []int64, elem Type, layout, space Attr) *MemRefType {
	if m, ok := layout.(MapAttr); ok && m.Map.IsIdentity() {
		layout = nil
	}
	return Unique(&MemRefType{Shaped{Shape: frozen(shape), Elem: elem}, layout, explicitSpace(space)})
}

// UnrankedMemRef returns memref<*xelem, space>.
func UnrankedMemRef(elem Type, space Attr) *MemRefType {
	return Unique(&MemRefType{Shaped: Shaped{Elem: elem, Unranked: true}, Space: explicitSpace(space)})
}

func explicitSpace(space Attr) Attr {
	if n, ok := space.(IntAttr); ok && n.Value.IsZero() {
		return nil
	}
	return space
}

// IsScalable reports whether dimension dim is scalable.
func (t *VectorType) IsScalable(dim int) bool { return t.Scalable != nil && t.Scalable[dim] }

// ScalableDims returns a new slice with a flag for each dimension.
func (t *VectorType) ScalableDims() []bool {
	flags := make([]bool, t.Rank())
	copy(flags, t.Scalable)
	return flags
}

// With keeps the scalable dimensions if the rank stays the same.
func (t *VectorType) With(shape []int64, elem Type) ShapedType {
	if len(shape) != t.Rank() {
		return Vector(shape, elem)
	}
	return ScalableVector(shape, t.Scalable, elem)
}

// With keeps the encoding.
func (t *TensorType) With(shape []int64, elem Type) ShapedType {
	return Tensor(shape, elem, t.Encoding)
}

// With keeps the layout and the memory space.
func (t *MemRefType) With(shape []int64, elem Type) ShapedType {
	return MemRef(shape, elem, t.Layout, t.Space)
}

// DimsOf returns the shape of t, or nil if it has none.
func DimsOf(t Type) *Shaped {
	switch t := t.(type) {
	case *VectorType:
		return &t.Shaped
	case *TensorType:
		return &t.Shaped
	case *MemRefType:
		return &t.Shaped
	}
	return nil
}

// ElemOf returns the element type of a shaped type, and any other type itself.
func ElemOf(t Type) Type {
	if dims := DimsOf(t); dims != nil {
		return dims.Elem
	}
	return t
}

// WithElem returns t with another element type, or elem itself if t has no shape.
func WithElem(t, elem Type) Type {
	dims := DimsOf(t)
	switch {
	case dims == nil:
		return elem
	case dims.Elem == elem:
		return t
	case !dims.Unranked:
		return t.(ShapedType).With(dims.Shape, elem)
	}
	if m, ok := t.(*MemRefType); ok {
		return UnrankedMemRef(elem, m.Space)
	}
	return UnrankedTensor(elem)
}

// CompatibleShapes reports whether a and b may have the same shape at run time. Two types with no shape do.
func CompatibleShapes(a, b Type) bool {
	x, y := DimsOf(a), DimsOf(b)
	if x == nil || y == nil {
		return x == y
	}
	if va, ok := a.(*VectorType); ok {
		if vb, ok := b.(*VectorType); ok && !slices.Equal(va.Scalable, vb.Scalable) {
			return false
		}
	}
	return x.Unranked || y.Unranked ||
		slices.EqualFunc(x.Shape, y.Shape, func(m, n int64) bool { return m == n || m == Dynamic || n == Dynamic })
}

func (t *VectorType) Print(w *Text) {
	w.Str("vector<")
	for i, size := range t.Shape {
		if t.IsScalable(i) {
			w.Printf("[%v]", size)
		} else {
			w.Int(size)
		}
		w.Str("x")
	}
	w.Type(t.Elem)
	w.Str(">")
}

func (t *TensorType) Print(w *Text) {
	w.Str("tensor<")
	t.print(w)
	if t.Encoding != nil {
		w.Str(", ")
		w.Attr(t.Encoding)
	}
	w.Str(">")
}

func (t *MemRefType) Print(w *Text) {
	w.Str("memref<")
	t.print(w)
	for _, a := range [...]Attr{t.Layout, t.Space} {
		if a != nil {
			w.Str(", ")
			w.attrElidingDefaultType(a)
		}
	}
	w.Str(">")
}

func (t *VectorType) String() string { return Sprint(t) }
func (t *TensorType) String() string { return Sprint(t) }
func (t *MemRefType) String() string { return Sprint(t) }
