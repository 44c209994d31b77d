package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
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

// positive is a flag that takes an amount. It refuses zero, which to the library means the default.
type positive[N int | time.Duration] struct {
	value *N
	parse func(string) (N, error)
}

func aboveZero[N int | time.Duration](value *N, parse func(string) (N, error)) positive[N] {
	return positive[N]{value, parse}
}

func (p positive[N]) String() string { return fmt.Sprint(*p.value) }
func (p positive[N]) Type() string   { return "amount" }

func (p positive[N]) Set(text string) (err error) {
	if *p.value, err = p.parse(text); err == nil && *p.value <= 0 {
		return errors.New("it has to be above zero")
	}
	return err
}

func parseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(text)
	if err != nil {
		return 0, errors.New("give a time with its unit, such as 10s or 2m")
	}
	return duration, nil
}

func parseCount(text string) (int, error) {
	count, err := strconv.Atoi(text)
	if err != nil {
		return 0, errors.New("give a whole number")
	}
	return count, nil
}
