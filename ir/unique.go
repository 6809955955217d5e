package ir

import (
	"hash/maphash"
	"reflect"
	"slices"
	"sync"
	"weak"
)

// Unique returns the one address shared by all values equal to *v, so that types and attributes that hold slices
// compare with ==. Slices are compared by element and pointers by address. Neither v nor its slices may change
// afterwards.
//
// Like the standard library's package unique, the table behind it is invisible: an entry lives as long as its users.
func Unique[T any](v *T) *T {
	fields := reflect.ValueOf(v).Elem()
	sum := hashValue(0, fields)
	shard := &uniqueShards[sum%uint64(len(uniqueShards))]
	shard.mu.Lock()
	defer shard.mu.Unlock()
	for _, entry := range shard.entries[sum] {
		if ref, ok := entry.(weakRef[T]); ok {
			if known := ref.Value(); known != nil && equalValues(reflect.ValueOf(known).Elem(), fields) {
				return known
			}
		}
	}
	shard.add(sum, weakRef[T]{weak.Make(v)})
	return v
}

type uniqueEntry interface{ collected() bool }

type weakRef[T any] struct{ weak.Pointer[T] }

func (r weakRef[T]) collected() bool { return r.Value() == nil }

type uniqueShard struct {
	mu      sync.Mutex
	entries map[uint64][]uniqueEntry
	added   int // since the last sweep
	kept    int // by the last sweep
}

var (
	uniqueShards [32]uniqueShard
	uniqueSeed   = maphash.MakeSeed()
)

func (s *uniqueShard) add(sum uint64, entry uniqueEntry) {
	if s.entries == nil {
		s.entries = map[uint64][]uniqueEntry{}
	}
	s.added++
	if s.added > s.kept+256 {
		for key, bucket := range s.entries {
			s.entries[key] = slices.DeleteFunc(bucket, uniqueEntry.collected)
			if len(s.entries[key]) == 0 {
				delete(s.entries, key)
			}
		}
		s.added, s.kept = 0, len(s.entries)
	}
	s.entries[sum] = append(s.entries[sum], entry)
}

func mixHash(h, x uint64) uint64 {
	h = (h ^ x) * 0x9E3779B97F4A7C15
	return h ^ h>>29
}

func hashValue(h uint64, v reflect.Value) uint64 {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			h = hashValue(h, v.Field(i))
		}
	case reflect.Slice, reflect.Array:
		h = mixHash(h, uint64(v.Len()))
		for i := range v.Len() {
			h = hashValue(h, v.Index(i))
		}
	case reflect.Interface:
		h = hashValue(h, v.Elem())
	case reflect.Pointer:
		h = mixHash(h, uint64(v.Pointer()))
	case reflect.String:
		h = mixHash(h, maphash.String(uniqueSeed, v.String()))
	case reflect.Bool:
		h = mixHash(h, 1)
		if v.Bool() {
			h = mixHash(h, 2)
		}
	default:
		if v.CanInt() {
			h = mixHash(h, uint64(v.Int())+1)
		} else if v.CanUint() {
			h = mixHash(h, v.Uint()+1)
		}
	}
	return h
}

func equalValues(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Struct:
		for i := range a.NumField() {
			if !equalValues(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	case reflect.Slice:
		if a.Len() != b.Len() {
			return false
		}
		for i := range a.Len() {
			if !equalValues(a.Index(i), b.Index(i)) {
				return false
			}
		}
		return true
	default:
		return a.Equal(b)
	}
}
