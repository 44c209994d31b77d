package resources

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("A URI at or below another",
	func(uri, parent string, want bool) { Expect(isAtOrBelow(uri, parent)).To(Equal(want)) },
	Entry("may differ in case and in a final slash", "A://dir", "a://dir/", true),
	Entry("may add a path", "a://dir/file", "a://dir", true),
	Entry("may add a fragment", "a://dir#top", "a://dir", true),
	Entry("is not one with a longer name", "a://directory", "a://dir", false),
)
