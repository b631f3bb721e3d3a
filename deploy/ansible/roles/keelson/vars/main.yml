keelson_nodes: "{{ groups['keelson'] | map('extract', hostvars) | list }}"
keelson_voters: "{{ keelson_nodes | selectattr('keelson_voter', 'defined') | selectattr('keelson_voter') | list }}"
keelson_client: {KEELSON_PROFILE: "{{ keelson_secrets }}/admin.properties", KEELSON_BOOTSTRAP: "", KEELSON_USER: "", KEELSON_PASSWORD: ""}

# A host's stamp is the digest of what its node runs. Until the node is healthy on that, a word stands before it.
keelson_stamp_file: /etc/keelson/applied
keelson_stamp: >-
  {{ [keelson_package | basename, lookup('template', 'node.properties.j2'), lookup('template', 'jvm.options.j2')]
     | join | hash('sha256') }}
keelson_host: "{{ keelson_found.stdout | from_json }}"
keelson_is_new: "{{ keelson_host.stamp == '' or keelson_host.stamp.startswith('installing') }}"
keelson_is_current: "{{ keelson_host.stamp == keelson_stamp }}"
