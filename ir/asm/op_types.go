package asm

import (
	"github.com/irexplorer/irexplorer/ir"
)

func (o *OpParser) inferResults() {
	types, err := o.Def().Infer(&o.state)
	if err != nil {
		fail(o.start, "'%s' op %v", o.Def().Name, err)
	}
	o.state.Types = append(o.state.Types[:0], types...)
}

// deriveTypes gives types to the groups whose syntax has none.
func (o *OpParser) deriveTypes() {
	def := o.Def()
	var shared ir.Type
	sharing := 0 // how many groups, from the first, have one type
	if def.Traits&ir.SameOperandAndResultTypes != 0 {
		sharing = len(o.groups)
	} else if def.Traits&ir.SameOperandTypes != 0 {
		sharing = len(def.Operands)
	}
	for progress := true; progress; {
		progress = false
		for i := range def.TypeRules {
			progress = o.applyRule(&def.TypeRules[i]) || progress
		}
		for i := range o.groups[:sharing] {
			if types := o.groups[i].types; len(types) > 0 {
				shared = types[0]
			}
		}
		for i := range o.groups {
			t := groupSpec(def, i).Type.Only
			if t == nil && i < sharing {
				t = shared
			}
			if g := &o.groups[i]; !g.typed && t != nil && (i < len(def.Operands) ||
				groupSpec(def, i).Arity == ir.Single) {
				start := len(o.types)
				for range o.groupSize(i) {
					o.types = append(o.types, t)
				}
				g.types, g.typed, progress = o.types[start:], true, len(def.TypeRules) > 0
			}
		}
	}
}

// groupSize is the number of a group's operands; a group of results is taken to have one.
func (o *OpParser) groupSize(i int) int {
	if i < len(o.Def().Operands) {
		return len(o.groups[i].operands)
	}
	return 1
}

func (o *OpParser) applyRule(rule *ir.TypeRule) bool {
	def := o.Def()
	to := groupIndex(def, rule.To)
	if to < 0 || o.groups[to].typed {
		return false
	}
	var from []ir.Type
	if i := groupIndex(def, rule.From); i >= 0 {
		if !o.groups[i].typed {
			return false
		}
		from = o.groups[i].types
		if spec := groupSpec(def, i); len(from) > 0 && !spec.Type.Allows(from[0]) {
			fail(o.start, "'%s' op '%s' must be %s, not %v", def.Name, spec.Name, spec.Type.Name, from[0])
		}
	} else if t := ir.TypeOf(o.AttrNamed(rule.From)); t != nil {
		o.types = append(o.types, t)
		from = o.types[len(o.types)-1:]
	}
	g := &o.groups[to]
	if rule.Derive == nil && rule.DeriveAll == nil && len(from) == 1 && o.groupSize(to) == 1 {
		g.types, g.typed = from, true
		return true
	}
	types, ok := rule.Apply(def, from, o.groupSize(to))
	if ok {
		g.types, g.typed = types, true
	}
	return ok
}
