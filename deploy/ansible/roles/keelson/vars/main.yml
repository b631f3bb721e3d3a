keelson_nodes: "{{ groups['keelson'] | map('extract', hostvars) | list }}"
keelson_voters: "{{ keelson_nodes | selectattr('keelson_voter', 'defined') | selectattr('keelson_voter') | list }}"
keelson_client: {KEELSON_PROFILE: "{{ keelson_secrets }}/admin.properties", KEELSON_BOOTSTRAP: "", KEELSON_USER: "", KEELSON_PASSWORD: ""}

# A host keeps the digest of what its node was last started with. A run that is cut short leaves another word there.
keelson_stamp_file: /etc/keelson/applied
keelson_stamp: >-
  {{ [keelson_package | basename, lookup('template', 'node.properties.j2'), lookup('template', 'jvm.options.j2')]
     | join | hash('sha256') }}
keelson_is_new: "{{ keelson_found.stdout == '' }}"
keelson_is_current: "{{ keelson_found.stdout == keelson_stamp }}"
