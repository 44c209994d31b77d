package compat

import (
	"encoding/json"
	"math/big"
	"slices"
)

// bound is an end of a range. Without a value there is none.
type bound struct {
	value     *big.Rat
	exclusive bool
}

// numberRange is the numbers of a form.
type numberRange struct {
	// low and high are as written.
	low, high bound
	// step is what all the numbers are multiples of, or nil.
	step *big.Rat
}

const down, up = -1, 1

func rangeOf(f form) (r numberRange) {
	for _, p := range f.parts {
		r.low = tighter(down, r.low, bound{p.Minimum, false}, bound{p.ExclusiveMinimum, true})
		r.high = tighter(up, r.high, bound{p.Maximum, false}, bound{p.ExclusiveMaximum, true})
		r.step = leastMultiple(r.step, p.MultipleOf)
		if p.Types != nil && !slices.Contains(p.Types.ToStrings(), "number") {
			r.step = leastMultiple(r.step, big.NewRat(1, 1))
		}
	}
	return r
}

// exceeds reports whether b lets numbers pass in a direction that other does not.
func (b bound) exceeds(direction int, other bound) bool {
	if b.value == nil || other.value == nil {
		return other.value != nil
	}
	order := direction * b.value.Cmp(other.value)
	return order > 0 || order == 0 && other.exclusive && !b.exclusive
}

func tighter(direction int, tightest bound, others ...bound) bound {
	for _, other := range others {
		if tightest.exceeds(direction, other) {
			tightest = other
		}
	}
	return tightest
}

func leastMultiple(a, b *big.Rat) *big.Rat {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	return new(big.Rat).Mul(a, new(big.Rat).SetInt(new(big.Rat).Quo(a, b).Denom()))
}

// end returns the range's bound in a direction, moved in to the last multiple of its step.
func (r numberRange) end(direction int) bound {
	b := r.low
	if direction == up {
		b = r.high
	}
	if b.value == nil || r.step == nil {
		return b
	}
	return bound{value: r.next(b, -direction)}
}

// next returns the first multiple of the step, or else of 1, that lies at a bound or past it in a direction.
func (r numberRange) next(b bound, direction int) *big.Rat {
	step := big.NewRat(int64(-direction), 1)
	if r.step != nil {
		step.Mul(step, r.step)
	}
	steps := new(big.Rat).Quo(b.value, step)
	whole := new(big.Int).Div(steps.Num(), steps.Denom()) // which rounds down
	if b.exclusive && steps.IsInt() {
		whole.Sub(whole, big.NewInt(1))
	}
	return step.Mul(step, new(big.Rat).SetInt(whole))
}

// few returns all the numbers of a range that has not many.
func (r numberRange) few() (values []any, all bool) {
	const most = 1000
	low, high := r.end(down).value, r.end(up).value
	if low == nil || high == nil || r.step == nil && low.Cmp(high) < 0 {
		return nil, false
	}
	for at := low; at.Cmp(high) <= 0; at = new(big.Rat).Add(at, r.stepOr(big.NewRat(1, 1))) {
		if values = append(values, decimal(at)); len(values) > most {
			return nil, false
		}
	}
	return values, true
}

// around returns numbers at and near the ends of the range, and near zero.
func (r numberRange) around() (values []any) {
	step := r.stepOr(big.NewRat(1, 2))
	for _, start := range []*big.Rat{new(big.Rat), r.end(down).value, r.end(up).value, middle(r.low.value, r.high.value)} {
		for _, steps := range []int64{1, 2, 3, 0, -1, -2} {
			if start != nil {
				values = append(values, decimal(new(big.Rat).Add(start, new(big.Rat).Mul(step, big.NewRat(steps, 1)))))
			}
		}
	}
	return values
}

func (r numberRange) stepOr(otherwise *big.Rat) *big.Rat {
	if r.step == nil {
		return otherwise
	}
	return r.step
}

func middle(a, b *big.Rat) *big.Rat {
	if a == nil || b == nil {
		return nil
	}
	sum := new(big.Rat).Add(a, b)
	return sum.Quo(sum, big.NewRat(2, 1))
}

// decimal is exact for all that comes of adding, multiplying and halving the numbers of a schema.
func decimal(r *big.Rat) json.Number {
	digits, _ := r.FloatPrec()
	return json.Number(r.FloatString(digits))
}

// maxSafeInteger is the bound that zod 4 writes on an integer which has none.
var maxSafeInteger = big.NewRat(1<<53-1, 1)

func numberGaps(inner, outer numberRange) (found []gap) {
	for _, side := range []struct {
		direction       int
		keyword, beyond string
		limit           bound
	}{{down, "minimum", "below", outer.low}, {up, "maximum", "above", outer.high}} {
		end, limit := inner.end(side.direction), side.limit
		if !end.exceeds(side.direction, limit) || end.value == nil && new(big.Rat).Abs(limit.value).Cmp(maxSafeInteger) == 0 && limit.value.Sign() == side.direction {
			continue
		}
		g := gap{keyword: side.keyword, what: "numbers " + side.beyond + " " + string(decimal(limit.value))}
		if limit.exclusive {
			g.what = string(decimal(limit.value)) + " or numbers " + side.beyond + " it"
		}
		past := inner.next(bound{limit.value, !limit.exclusive}, side.direction)
		for _, value := range []*big.Rat{past, end.value, middle(end.value, limit.value), inner.end(-side.direction).value, middle(inner.low.value, inner.high.value)} {
			if value != nil && (bound{value: value}).exceeds(side.direction, limit) {
				g.examples = append(g.examples, decimal(value))
			}
		}
		found = append(found, g)
	}
	if outer.step != nil && (inner.step == nil || !new(big.Rat).Quo(inner.step, outer.step).IsInt()) {
		g := gap{keyword: "multipleOf", what: "numbers that are no multiple of " + string(decimal(outer.step))}
		if outer.step.Cmp(big.NewRat(1, 1)) == 0 {
			g = gap{keyword: byType, what: "a fraction"}
		}
		finer := numberRange{inner.low, inner.high, inner.stepOr(middle(outer.step, new(big.Rat)))}
		g.examples = slices.DeleteFunc(finer.around(), func(value any) bool {
			exact, _ := new(big.Rat).SetString(string(value.(json.Number)))
			return exact.Quo(exact, outer.step).IsInt()
		})
		found = append(found, g)
	}
	return found
}
