package schemas

import (
	"math"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// hangsOnLostDigits reports whether a part of root has failed for what may be only the rounding to float64.
func hangsOnLostDigits(failure *jsonschema.ValidationError, root any) bool {
	_, value, _ := locate(root, failure.InstanceLocation)
	switch k := failure.ErrorKind.(type) {
	case *kind.UniqueItems:
		items, _ := value.([]any)
		return k.Duplicates[0] < len(items) && mayBeRounded(items[k.Duplicates[0]])
	case *kind.ExclusiveMinimum:
		return mayBeRounded(value) && k.Got.Cmp(k.Want) == 0
	case *kind.ExclusiveMaximum:
		return mayBeRounded(value) && k.Got.Cmp(k.Want) == 0
	case *kind.MultipleOf:
		return mayBeRounded(value)
	}
	return false
}

func mayBeRounded(value any) bool {
	number, _ := value.(float64)
	return math.Abs(number) >= 1<<53
}
