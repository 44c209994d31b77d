package conns_test

import (
	"errors"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/suites/internal/conns"
)

var _ = Describe("Memo", func() {
	var memo *conns.Memo[int]
	var asked int
	var failure error
	count := func() (int, error) {
		asked++
		return asked, failure
	}
	errRefused := errors.New("refused")
	BeforeEach(func() { memo, asked, failure = new(conns.Memo[int]), 0, nil })

	It("asks once for all, until it forgets", func() {
		var askers sync.WaitGroup
		for range 8 {
			askers.Go(func() { _, _ = memo.Get(count) })
		}
		askers.Wait()
		Expect(memo.Get(count)).To(Equal(1))
		memo.Forget()
		Expect(memo.Get(count)).To(Equal(2))
	})

	It("keeps an error", func() {
		failure = errRefused
		_, _ = memo.Get(count)
		failure = nil
		_, err := memo.Get(count)
		Expect(err).To(MatchError(errRefused))
	})

	It("asks again after a disturbance", func() {
		Expect(memo.Get(func() (int, error) { return 0, conns.DisturbedError{Err: errRefused} })).Error().To(MatchError(errRefused))
		Expect(memo.Get(count)).To(Equal(1))
	})

	It("is one for each key in Memos", func() {
		var memos conns.Memos[string, int]
		Expect(memos.Get("a", count)).To(Equal(1))
		Expect(memos.Get("b", count)).To(Equal(2))
		Expect(memos.Get("a", count)).To(Equal(1))
	})
})
