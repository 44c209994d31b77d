package main

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestWheelVersion(t *testing.T) {
	for version, want := range map[string]string{
		"1.2.3": "1.2.3", "1.2.3-rc.1": "1.2.3rc1", "1.2.3-beta": "1.2.3b0", "1.2.3-Nightly-7": "1.2.3.dev0+nightly.7", "1.2.3+b5": "1.2.3+b5",
	} {
		NewWithT(t).Expect(wheelVersion(version)).To(Equal(want))
	}
}
