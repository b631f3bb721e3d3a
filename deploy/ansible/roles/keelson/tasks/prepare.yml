- name: Check the inventory
  ansible.builtin.assert:
    that:
      - keelson_package is defined
      - keelson_nodes | selectattr('keelson_node_id', 'undefined') | list == []
      - keelson_nodes | map(attribute='keelson_node_id') | map('int') | unique | length == keelson_nodes | length
      - keelson_voters | length in [1, 3, 5]
    fail_msg: Set keelson_package, give each host its own keelson_node_id, and give one, three or five keelson_voter.
    quiet: true

- name: See what the host has
  ansible.builtin.shell: |
    printf '{"stamp": "%s", "authority": "%s", "has_data": %s, "is_running": %s}' \
      "$(cat {{ keelson_stamp_file }} 2>/dev/null)" \
      "$(cat /etc/keelson/ca.pem 2>/dev/null | tr -d ' \n')" \
      "$(test -d /var/lib/keelson/data && echo true || echo false)" \
      "$(systemctl is-active --quiet keelson && echo true || echo false)"
  register: keelson_found
  changed_when: false
  check_mode: false

- name: Refuse a node that was set up by hand
  ansible.builtin.assert:
    that: keelson_host.stamp != '' or not keelson_host.has_data
    fail_msg: This host has a data folder that these playbooks did not set up, and they would replace its settings and keys.
    quiet: true

- name: Refuse to give a node another authority
  ansible.builtin.assert:
    that: >-
      keelson_host.authority == ''
      or keelson_host.authority == lookup('file', keelson_secrets ~ '/ca.pem', errors='ignore') | string | split | join
    fail_msg: "This host's keys are not from {{ keelson_secrets }}. Put its cluster's secrets there, or set keelson_secrets."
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
