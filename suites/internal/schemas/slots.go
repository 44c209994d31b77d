package schemas

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/tree"
)

const (
	maxSlots = 200
	// slotNesting is how deep in the arguments a value is still varied by itself.
	slotNesting = 5
)

// Slot is a place in the arguments whose value can be varied: a member, or the first item of an array.
type Slot struct {
	// Name is that of the member, or of the array. It is empty for the arguments as a whole.
	Name        string
	Description string
	// Plain is the value that a run makes up for it.
	Plain any
	// Choices are the values that cover the slot, the most telling first. Check the arguments that they give with [Schema.Accepts].
	Choices []Choice
	// TakesText and TakesInteger are set if the schema leaves such a value open, so that an id may go there.
	TakesText, TakesInteger bool
	// Format is that of a text, if it has one.
	Format string

	parent *Slot
	isItem bool
	// mostItems is the length of a full array.
	mostItems int
	// holder is a value of the parent that has room for this slot, and siblings are the members that go with it.
	holder   any
	siblings []string
}

// Get returns the slot's value in arguments.
func (s *Slot) Get(arguments map[string]any) (value any, found bool) {
	if s.parent == nil {
		return arguments, true
	}
	switch holder, _ := s.parent.Get(arguments); holder := holder.(type) {
	case map[string]any:
		value, found = holder[s.Name]
		return value, found && !s.isItem
	case []any:
		if s.isItem && len(holder) > 0 {
			return holder[0], true
		}
	}
	return nil, false
}

// With returns a copy of arguments in which the slot has a value, or is [Absent].
func (s *Slot) With(arguments map[string]any, value any) map[string]any {
	if s.parent == nil {
		object, _ := value.(map[string]any)
		return object
	}
	holder, _ := s.parent.Get(arguments)
	if !s.fitsIn(holder) {
		holder = s.holder
	}
	if items, ok := holder.([]any); ok {
		return s.parent.With(arguments, append([]any{value}, items[min(1, len(items)):]...))
	}
	object := map[string]any{}
	maps.Copy(object, holder.(map[string]any))
	if object[s.Name] = value; value == Absent {
		delete(object, s.Name)
	}
	return s.parent.With(arguments, object)
}

// IsItem reports whether the slot is the first item of an array.
func (s *Slot) IsItem() bool { return s.isItem }

// MostItems returns the length of the slot's array when it is full.
func (s *Slot) MostItems() int { return s.parent.mostItems }

// WithItems is [Slot.With] for all the items of the slot's array.
func (s *Slot) WithItems(arguments map[string]any, items []any) map[string]any {
	return s.parent.With(arguments, items)
}

// fitsIn is false for a value of the parent that belongs to another of its branches.
func (s *Slot) fitsIn(holder any) bool {
	switch holder := holder.(type) {
	case []any:
		return s.isItem
	case map[string]any:
		for name := range holder {
			if s.siblings != nil && !slices.Contains(s.siblings, name) {
				return false
			}
		}
		return !s.isItem
	}
	return false
}

// Holds reports whether other is a part of this slot's value.
func (s *Slot) Holds(other *Slot) bool {
	return other.parent != nil && (other.parent == s || s.Holds(other.parent))
}

// Slots returns the slots of the arguments, the outer ones first.
func (s *Schema) Slots() []*Slot {
	if s.compileOnce.Do(s.compile); !s.usable() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	f := slotFinder{meter: &s.meter, slots: []*Slot{{}}, schemas: []allOf{{s.readings[0]}}, depths: []int{0}}
	for i := 0; i < len(f.slots); i++ {
		f.fill(f.slots[i], f.schemas[i], f.depths[i])
	}
	return f.slots
}

// TakesNothing reports whether the schema names no argument.
func (s *Schema) TakesNothing() bool {
	slots := s.Slots()
	return len(slots) == 1 && !tree.Object(s.source).Declares("patternProperties") && tree.Object(s.source).Object("additionalProperties") == nil
}

// Accepts reports whether the arguments are known to be valid.
func (s *Schema) Accepts(arguments map[string]any) bool {
	problems, judged := s.Validate(arguments)
	return judged && problems == nil && arguments != nil
}

type slotFinder struct {
	meter   *meter
	slots   []*Slot
	schemas []allOf
	depths  []int
}

func (f *slotFinder) add(slot *Slot, schemas allOf, depth int) {
	if len(f.slots) < maxSlots && depth <= slotNesting {
		f.slots, f.schemas, f.depths = append(f.slots, slot), append(f.schemas, schemas), append(f.depths, depth)
	}
}

func (f *slotFinder) generate(schemas allOf, at place, full bool) (any, bool) {
	f.meter.reset(maxGenerated)
	g := generator{meter: f.meter, full: full}
	value, ok := g.value(schemas, at)
	return value, ok && !f.meter.spent
}

// fill gives a slot its choices, and queues the slots inside it.
func (f *slotFinder) fill(slot *Slot, schemas allOf, depth int) {
	at, branches := place{name: slot.Name, depth: depth}, schemas.branches()
	for _, s := range schemas.expand() {
		slot.Description = cmp.Or(slot.Description, s.Description)
	}
	if slot.isDuration() && slices.ContainsFunc(schemas.expand().defaults(), isNumber) {
		// Its default may be a long time.
		slot.Choices = slices.DeleteFunc(slot.Choices, func(c Choice) bool { return c.Value == Absent })
	}
	for _, branch := range branches {
		plain, ok := f.generate(branch, at, false)
		if !ok || plain == nil {
			continue
		}
		kind := Optional
		if len(branches) > 1 {
			kind = Branches
		}
		if slot.offer(kind, plain); slot.Plain == nil {
			slot.Plain = plain
		}
		f.cover(slot, branch.expand(), at, plain)
		switch all := branch.expand(); plain.(type) {
		case map[string]any:
			for _, name := range all.properties() {
				inner := &Slot{Name: name, parent: slot, holder: plain}
				if len(branches) > 1 {
					inner.siblings = all.properties()
				}
				if !slices.Contains(all.required(), name) {
					inner.offer(Optional, Absent)
				}
				f.add(inner, all.property(name), depth+1)
			}
		case []any:
			f.add(&Slot{Name: slot.Name, Description: slot.Description, parent: slot, isItem: true, holder: plain}, all.item(0), depth+1)
		}
	}
	if schemas.expand().nullable() {
		slot.offer(Nulls, nil)
	}
	slices.SortStableFunc(slot.Choices, func(a, b Choice) int { return cmp.Compare(a.Kind.Rank(), b.Kind.Rank()) })
}

// branches returns the schemas once for each alternative of their first anyOf or oneOf, and for each type of a list of types.
func (a allOf) branches() (branches []allOf) {
	const most = 16
	for _, s := range a.expand() {
		for _, alternative := range slices.Concat(s.AnyOf, s.OneOf) {
			if len(branches) < most {
				branches = append(branches, append(allOf{alternative}, a...))
			}
		}
		if branches != nil {
			return branches
		}
	}
	if types := a.expand().types(); len(types) > 1 {
		for _, name := range types {
			branches = append(branches, append(allOf{OfType(name)}, a...))
		}
		return branches
	}
	return []allOf{a}
}
