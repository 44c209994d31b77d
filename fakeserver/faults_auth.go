package fakeserver

func authFaults() []fault { return nil }
