package main

import (
	"fmt"
	"slices"
	"strings"
)

// choice is a flag that takes one of a few words.
type choice[S ~string] struct {
	value   *S
	allowed []S
}

func oneOf[S ~string](value *S, allowed ...S) choice[S] { return choice[S]{value, allowed} }

func (c choice[S]) String() string { return string(*c.value) }
func (c choice[S]) Type() string   { return "string" }

func (c choice[S]) Set(word string) error {
	if !slices.Contains(c.allowed, S(word)) {
		return fmt.Errorf("choose from %s", join(c.allowed, ", "))
	}
	*c.value = S(word)
	return nil
}

func join[S ~string](items []S, separator string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	return strings.Join(words, separator)
}
