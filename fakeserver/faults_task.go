package fakeserver

func taskFaults() []fault { return nil }
