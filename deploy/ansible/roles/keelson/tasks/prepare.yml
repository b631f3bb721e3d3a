- name: Check the inventory
  ansible.builtin.assert:
    that:
      - keelson_package is defined
      - keelson_nodes | selectattr('keelson_node_id', 'undefined') | list == []
      - keelson_nodes | map(attribute='keelson_node_id') | map('int') | unique | length == keelson_nodes | length
      - keelson_voters != []
    fail_msg: Set keelson_package, give each host its own keelson_node_id, and give one, three or five keelson_voter.
    quiet: true

- name: See what the node runs
  ansible.builtin.command: sh -c 'test ! -e {{ keelson_stamp_file }} || cat {{ keelson_stamp_file }}'
  register: keelson_found
  changed_when: false
  check_mode: false

- name: Refuse to give a running cluster another authority
  ansible.builtin.assert:
    that: keelson_is_new or (keelson_secrets ~ '/ca-key.pem') is file
    fail_msg: "This host has a node, but its cluster's keys are not in {{ keelson_secrets }}. Put them there, or set keelson_secrets."
    quiet: true

- name: Keep the secrets on this machine
  delegate_to: localhost
  become: false
  block:
    - name: Make their folder
      ansible.builtin.file: {path: "{{ keelson_secrets }}", state: directory, mode: "0700"}
      run_once: true

    - name: Make the authority
      ansible.builtin.command:
        argv: ["{{ keelson_command }}", tls, init, "{{ keelson_address }}", --dir, "{{ keelson_secrets }}"]
        creates: "{{ keelson_secrets }}/ca-key.pem"
      run_once: true

    - name: Write the administrator's profile
      ansible.builtin.template: {src: admin.properties.j2, dest: "{{ keelson_secrets }}/admin.properties", mode: "0600"}
      diff: false
      run_once: true

    - name: Note the node's address
      ansible.builtin.copy:
        content: "{{ keelson_address }}"
        dest: "{{ keelson_secrets }}/node-{{ keelson_node_id }}.address"
        mode: "0600"
      register: keelson_noted

    - name: Issue the node's certificate
      ansible.builtin.command:
        argv: ["{{ keelson_command }}", tls, node, "{{ keelson_node_id }}", "{{ keelson_address }}", --dir, "{{ keelson_secrets }}"]
      when: keelson_noted is changed or (keelson_secrets ~ '/node-' ~ keelson_node_id ~ '.pem') is not file
      changed_when: true
