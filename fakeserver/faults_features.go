package fakeserver

func featureFaults() []fault { return nil }
