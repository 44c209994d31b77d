package fakeserver

func schemaFaults() []fault { return nil }
