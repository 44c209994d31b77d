@once
Feature: Contract

  Background:
    Given the server has been compared with a contract

  @rule:contract-revision-kept @must @spec:basic/lifecycle#version-negotiation @spec:2026-07-28/basic/versioning
  Scenario: No revision is gone
    Why: a host that speaks only that revision can no longer connect.
    Fix: go on accepting the revision. If the break is meant, run with --update-contract.

    Then it still has each "revision" of the contract, under the same name

  @rule:contract-capability-kept @must @spec:basic/lifecycle#capability-negotiation @spec:2026-07-28/server/discover
  Scenario: No capability is gone
    Why: hosts use only what a server declares, so the feature disappears for its users.
    Fix: go on declaring the capability. If the break is meant, run with --update-contract.

    Then it still has each "capability" of the contract, under the same name

  @rule:contract-tool-kept @must @spec:server/tools#tool
  Scenario: No tool is gone or renamed
    Why: agents, prompts and saved approvals refer to a tool by its name.
    Fix: keep the old name for a release, beside any new one. If the break is meant, run with --update-contract.

    Then it still has each "tool" of the contract, under the same name

  @rule:contract-prompt-kept @must @spec:server/prompts#prompt
  Scenario: No prompt is gone or renamed
    Why: users type its name as a command.
    Fix: keep the old name for a release, beside any new one. If the break is meant, run with --update-contract.

    Then it still has each "prompt" of the contract, under the same name

  @rule:contract-template-kept @must @spec:server/resources#resource-templates
  Scenario: No resource template is gone or renamed
    Why: clients have built URIs from it, and ask for completions by its text.
    Fix: keep the old template for a release, beside any new one. If the break is meant, run with --update-contract.

    Then it still has each "template" of the contract, under the same name

  @rule:contract-resource-kept @must @spec:server/resources#resource
  Scenario: No resource is gone or renamed
    Why: users have attached it by its URI.
    Fix: keep the old URI for a release, beside any new one. If the break is meant, run with --update-contract.

    Then it still has each "resource" of the contract, under the same name

  @rule:contract-input-compatible @must @spec:server/tools#tool
  Scenario: A call that was valid still is
    Why: programs and prompts that were written for the old arguments now get an error, or have an argument ignored.
    Fix: go on accepting the old arguments, and give a new one a default. If the break is meant, run with --update-contract.

    # An argument is gone, renamed, newly required, or takes fewer values.
    Then no change from the contract is "a narrower input"

  @rule:contract-output-compatible @must @spec:server/tools#tool
  Scenario: An output promises what it did
    Why: programs that read structuredContent rely on its members and their types.
    Fix: keep the old members as they were, and put what is new beside them. If the break is meant, run with --update-contract.

    # It allows a value that it did not, or has lost a required member or its schema.
    Then no change from the contract is "a wider output"

  @rule:contract-safety-kept @must @spec:server/tools#tool
  Scenario: No tool has become more dangerous
    Why: users have allowed the tool to run unasked because of its annotations.
    Fix: put the new effect in a new tool, or restore the annotation. If the break is meant, run with --update-contract.

    # It is no longer read-only, or has become destructive.
    Then no change from the contract is "a less safe tool"

  @rule:contract-hints-kept @should @spec:server/tools#tool
  Scenario: The other hints still hold
    Why: by these a host decides whether to retry a call, when to list again, and how to show a resource.
    Fix: restore the hint, or accept the change with --update-contract.

    # The hints are idempotentHint, openWorldHint, listChanged, mimeType and the link to a view.
    Then no change from the contract is "a weaker hint"

  @rule:contract-text-kept @should @spec:server/tools#tool
  Scenario: What models read is unchanged
    Why: a model chooses a tool and its arguments by these words, so a change of them can change what agents do.
    Fix: read the diff, and accept it with --update-contract.

    # Of the instructions, a description, a title or a default.
    Then no change from the contract is "a rewording"

  @rule:contract-schema-decided @should @spec:server/tools#tool
  Scenario: No change of a schema is in doubt
    Why: the change may break users. No value was found that shows it, or it depends on what servers and clients enforce.
    Fix: judge the change yourself, and accept it with --update-contract.

    # Neither shown to break something, nor proven not to.
    Then no change from the contract is "undecided"
